gcogen_sources += files(
  'gcogen-sequences.c',
  'gcogen-source.c',
)

gcogen_headers += files(
  'gcogen-sequences.h',
)
