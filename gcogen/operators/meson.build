gcogen_sources += files(
  'gcogen-callback.c',
  'gcogen-distinct.c',
  'gcogen-input.c',
  'gcogen-key.c',
  'gcogen-map-jobs.c',
  'gcogen-map.c',
  'gcogen-parallel-map.c',
  'gcogen-reply.c',
  'gcogen-select.c',
  'gcogen-show.c',
  'gcogen-stage-single.c',
  'gcogen-stage-step.c',
  'gcogen-stage.c',
  'gcogen-timed.c',
)

gcogen_headers += files(
  'gcogen-operators.h',
  'gcogen-operators-bindings.h',
  'gcogen-show.h',
  'gcogen-chain.h',
  'gcogen-combine.h',
  'gcogen-recover.h',
  'gcogen-concurrent-map.h',
  'gcogen-reply.h',
  'gcogen-endings.h',
  'gcogen-chunk.h',
)

subdir('combine')
subdir('gather')
