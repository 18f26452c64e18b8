# What a list model keeps its rows in.
gcogen_sources += files(
  'gcogen-changes.c',
  'gcogen-merged-rows.c',
  'gcogen-plain-rows.c',
  'gcogen-row-index.c',
  'gcogen-row-maker.c',
  'gcogen-row-tree.c',
  'gcogen-row.c',
  'gcogen-rows.c',
  'gcogen-rules.c',
  'gcogen-sort-key.c',
)
