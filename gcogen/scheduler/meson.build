gcogen_sources += files(
  'gcogen-alarm.c',
  'gcogen-blocking.c',
  'gcogen-cleanup.c',
  'gcogen-context-guard.c',
  'gcogen-context-source.c',
  'gcogen-discard.c',
  'gcogen-main-scheduler.c',
  'gcogen-main-source.c',
  'gcogen-private-scheduler.c',
  'gcogen-run-queue.c',
  'gcogen-scheduler-func.c',
  'gcogen-scheduler.c',
  'gcogen-strand.c',
  'gcogen-tenancy.c',
  'gcogen-ticker.c',
  'gcogen-timer.c',
  'gcogen-wait-set.c',
  'gcogen-waiter.c',
)

gcogen_headers += files(
  'gcogen-scheduler.h',
  'gcogen-main-scheduler.h',
  'gcogen-strand.h',
  'gcogen-work.h',
  'gcogen-timer.h',
  'gcogen-waiter.h',
)
