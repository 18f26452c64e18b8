gcogen_sources += files(
  'gcogen-item.c',
  'gcogen-list-model.c',
  'gcogen-load.c',
  'gcogen-pace.c',
  'gcogen-rows.c',
)

gcogen_headers += files(
  'gcogen-list-model.h',
  'gcogen-item.h',
)
