gcogen_sources += files(
  'gcogen-coroutine-generator.c',
  'gcogen-delegation.c',
  'gcogen-engine.c',
  'gcogen-engine-entry.c',
  'gcogen-iter-start.c',
  'gcogen-thread-producer.c',
  'gcogen-yield.c',
)

gcogen_headers += files(
  'gcogen-coroutine-generator.h',
  'gcogen-yield.h',
  'gcogen-yield-types.h',
)
