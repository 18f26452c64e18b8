gcogen_sources += files(
  'gcogen-entry.c',
  'gcogen-folder-monitor.c',
  'gcogen-folder.c',
  'gcogen-listing.c',
  'gcogen-lookahead.c',
  'gcogen-tree.c',
  'gcogen-walk.c',
  'gcogen-watch.c',
)

gcogen_headers += files(
  '../gcogen-walk.h',
  '../gcogen-watch.h',
  '../gcogen-entry.h',
)
