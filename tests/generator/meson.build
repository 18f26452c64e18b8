tests += [
  'push',
  'run-on',
  'thread',
  'thread-close',
  'reader',
]

static_tests += [
]

test_deps += [dependency('dl'), dependency('gio-unix-2.0')]
tests += [
  'affinity',
  'census',
  'close',
  'delegation',
  'model',
  'order',
  'stacks',
  'values',
]
