tests += [
  'push',
  'run-on',
  'thread',
  'thread-close',
  'reader',
]

static_tests += [
]

test_deps += dependency('gio-unix-2.0')
tests += [
  'affinity',
  'close',
  'delegation',
  'model',
  'order',
  'values',
]
