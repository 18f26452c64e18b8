subdir('fixtures')

tests += [
  'plugin-shipped',
  'version',
]

static_tests += [
  'plugin',
]
