gcogen_sources += files(
  'gcogen-chunk.c',
  'gcogen-combine.c',
  'gcogen-endings.c',
  'gcogen-gather.c',
  'gcogen-key.c',
  'gcogen-map.c',
  'gcogen-operator.c',
  'gcogen-parallel-map.c',
  'gcogen-reply.c',
  'gcogen-select.c',
  'gcogen-show.c',
  'gcogen-splice.c',
  'gcogen-timed.c',
)

gcogen_headers += files(
  'gcogen-operators.h',
  'gcogen-show.h',
  'gcogen-chain.h',
  'gcogen-reply.h',
  'gcogen-endings.h',
  'gcogen-chunk.h',
)
