gcogen_sources += files(
  'gcogen-alarm.c',
  'gcogen-call-scope.c',
  'gcogen-callback-lock.c',
  'gcogen-dependencies.c',
  'gcogen-latch.c',
  'gcogen-wait-set.c',
  'gcogen-wait.c',
  'gcogen-waiter.c',
  'gcogen-waiters.c',
)

gcogen_headers += files(
  'gcogen-waiter.h',
)
