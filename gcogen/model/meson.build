gcogen_sources += files(
  'gcogen-changes.c',
  'gcogen-item.c',
  'gcogen-list-model.c',
  'gcogen-list-rules.c',
  'gcogen-load.c',
  'gcogen-merged-rows.c',
  'gcogen-pace.c',
  'gcogen-plain-rows.c',
  'gcogen-row-index.c',
  'gcogen-row-maker.c',
  'gcogen-row-tree.c',
  'gcogen-row.c',
  'gcogen-rows.c',
  'gcogen-rules.c',
  'gcogen-search.c',
  'gcogen-sort-key.c',
)

gcogen_headers += files(
  'gcogen-list-model.h',
  'gcogen-item.h',
)
