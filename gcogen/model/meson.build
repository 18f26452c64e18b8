subdir('rows')

gcogen_sources += files(
  'gcogen-item.c',
  'gcogen-list-model.c',
  'gcogen-list-replace.c',
  'gcogen-list-rules.c',
  'gcogen-load.c',
  'gcogen-pace.c',
  'gcogen-search.c',
)

gcogen_headers += files(
  'gcogen-list-model.h',
  'gcogen-item.h',
)
