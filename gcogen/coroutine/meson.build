gcogen_sources += files(
  'gcogen-async-result.c',
  'gcogen-await-thread.c',
  'gcogen-await.c',
  'gcogen-coroutine-cancel.c',
  'gcogen-coroutine-end.c',
  'gcogen-coroutine.c',
  'gcogen-deadline.c',
  'gcogen-frame.c',
  'gcogen-join.c',
  'gcogen-operation.c',
  'gcogen-task.c',
)

gcogen_headers += files(
  'gcogen-coroutine.h',
  'gcogen-frame.h',
  'gcogen-await.h',
  'gcogen-task.h',
)
