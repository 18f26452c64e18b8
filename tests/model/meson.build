tests += [
  'item',
  'loading',
  'reentry',
]

static_tests += [
  'pace',
]
