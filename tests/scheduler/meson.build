test_deps += conformance_dep

tests += [
  'conformance',
  'main',
  'manual',
  'thread-pool',
  'timer-queue',
]

static_tests += [
  'context-source',
]
