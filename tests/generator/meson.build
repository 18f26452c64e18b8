tests += [
  'reader',
]

static_tests += [
]
