gcogen_sources += files(
  'gcogen-iter-bindings.c',
  'gcogen-iter-poll.c',
  'gcogen-iter-wait.c',
  'gcogen-iter.c',
)

gcogen_headers += files(
  'gcogen-iter.h',
  'gcogen-iter-bindings.h',
)
