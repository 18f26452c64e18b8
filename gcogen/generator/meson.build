gcogen_sources += files(
  'gcogen-base.c',
  'gcogen-consume-close.c',
  'gcogen-consume-foreach.c',
  'gcogen-consume-next.c',
  'gcogen-consume.c',
  'gcogen-coroutine-generator.c',
  'gcogen-delegation.c',
  'gcogen-engine.c',
  'gcogen-front-close.c',
  'gcogen-front.c',
  'gcogen-generator.c',
  'gcogen-iter-poll.c',
  'gcogen-iter-wait.c',
  'gcogen-iter.c',
  'gcogen-remote.c',
  'gcogen-show.c',
  'gcogen-yield.c',
)

gcogen_headers += files(
  'gcogen-consume.h',
  'gcogen-coroutine-generator.h',
  'gcogen-generator.h',
  'gcogen-iter.h',
  'gcogen-show.h',
  'gcogen-yield.h',
)
