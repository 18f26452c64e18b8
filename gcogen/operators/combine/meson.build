# Operators with several sources, or several consumers.

gcogen_sources += files(
  'gcogen-combine.c',
  'gcogen-concurrent-map.c',
  'gcogen-flatten.c',
  'gcogen-inner.c',
  'gcogen-input-set.c',
  'gcogen-map-call.c',
  'gcogen-recover.c',
  'gcogen-relay.c',
  'gcogen-tee.c',
  'gcogen-zip.c',
)
