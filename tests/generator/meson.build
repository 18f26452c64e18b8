test_deps += [dependency('dl'), dependency('gio-unix-2.0')]
tests += [
  'affinity',
  'census',
  'close',
  'delegation',
  'interrupt',
  'model',
  'order',
  'push',
  'reader',
  'run-on',
  'stacks',
  'thread',
  'thread-close',
  'values',
]
