test_deps += conformance_dep

tests += [
  'conformance',
]

static_tests += [
  'limits',
]
