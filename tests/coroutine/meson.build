test_deps += dependency('gio-unix-2.0')

tests += [
  'await',
  'finished',
  'task',
]

static_tests += [
]
