gcogen_sources += files(
  'gcogen-base-generator.c',
  'gcogen-buffer-discard.c',
  'gcogen-closer.c',
  'gcogen-cross-thread-pull.c',
  'gcogen-debug-registry.c',
  'gcogen-generator.c',
  'gcogen-state-close.c',
  'gcogen-state-pull.c',
  'gcogen-state.c',
)

gcogen_headers += files(
  'gcogen-generator.h',
  'gcogen-base-generator.h',
  'gcogen-debug-registry.h',
)
