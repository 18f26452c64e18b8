gcogen_sources += files(
  'gcogen-channel.c',
  'gcogen-prefetcher.c',
  'gcogen-push-generator.c',
  'gcogen-push-handle.c',
  'gcogen-run-on.c',
)

gcogen_headers += files(
  'gcogen-push-handle.h',
  'gcogen-push-handle-bindings.h',
  'gcogen-run-on.h',
  'gcogen-latency.h',
)
