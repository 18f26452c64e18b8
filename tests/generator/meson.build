tests += [
  'push',
  'thread',
  'reader',
]

static_tests += [
]
