gcogen_sources += files(
  'gcogen-call.c',
  'gcogen-events.c',
  'gcogen-listener.c',
  'gcogen-path.c',
  'gcogen-property.c',
  'gcogen-sequences.c',
  'gcogen-signal.c',
)

gcogen_headers += files(
  'gcogen-sequences.h',
  'gcogen-events.h',
  'gcogen-signal.h',
  'gcogen-signal-bindings.h',
  'gcogen-property.h',
  'gcogen-path.h',
)

subdir('read')
subdir('walk')
