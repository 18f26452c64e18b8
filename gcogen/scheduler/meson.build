gcogen_sources += files(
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
  'gcogen-shutdown-guard.c',
  'gcogen-strand.c',
  'gcogen-ticker.c',
  'gcogen-timer.c',
)

gcogen_headers += files(
  'gcogen-scheduler.h',
  'gcogen-main-scheduler.h',
  'gcogen-strand.h',
  'gcogen-work.h',
  'gcogen-timer.h',
)
