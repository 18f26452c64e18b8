gcogen_sources += files(
  'gcogen-entry.c',
  'gcogen-folder.c',
  'gcogen-walk.c',
)

gcogen_headers += files(
  '../gcogen-walk.h',
  '../gcogen-entry.h',
)
