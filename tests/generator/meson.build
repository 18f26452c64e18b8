test_deps += [dependency('dl'), dependency('gio-unix-2.0')]
tests += [
  'affinity',
  'callbacks',
  'chains',
  'close',
  'close-waits',
  'corners',
  'deadlocks',
  'debug-registry',
  'delegation',
  'interrupt',
  'limits',
  'model',
  'order',
  'pitfalls',
  'push',
  'reader',
  'run-on',
  'shortage',
  'shutdown',
  'short-runs',
  'stacks',
  'thread',
  'thread-close',
  'types',
  'values',
]

test_deps += declare_dependency(
  link_with: static_library('generator-trial', 'trial.c',
    dependencies: [gcogen_headers_dep, test_support_dep],
  ),
)

# The fuzzer links it too.
generator_model_dep = declare_dependency(
  link_with: static_library('generator-model',
    'model/consumer.c',
    'model/model.c',
    'model/reference.c',
    'model/scene.c',
    'model/wrapper.c',
    dependencies: [gcogen_headers_dep, test_support_dep],
  ),
)
test_deps += generator_model_dep

test_deps += declare_dependency(
  link_with: static_library('generator-chains',
    'chains/actors.c',
    'chains/calls.c',
    'chains/expected.c',
    'chains/ledger.c',
    'chains/operators.c',
    'chains/own-operator.c',
    'chains/plan.c',
    'chains/producers.c',
    'chains/wrappers.c',
    dependencies: [gcogen_headers_dep, test_support_dep],
  ),
)
