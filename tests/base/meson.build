subdir('fixtures')

tests += [
  'plugin-shipped',
  'version',
]

static_tests += [
  'element',
  'fiber',
  'plugin',
  'pool',
]
