tests += [
  'version',
]

static_tests += [
]
