tests += [
  'await',
  'task',
]

static_tests += [
]
