test_deps += declare_dependency(
  link_with: static_library('io-fixture', 'io-fixture.c', dependencies: gcogen_headers_dep),
  dependencies: dependency('dl'),
)

tests += [
  'faults',
  'files',
  'schedulers',
  'sockets',
  'transfers',
]

static_tests += [
]

if 'echo-server' in example_programs
  test('echo-server', python,
    args: [files('test-echo-server.py'), example_programs['echo-server'], get_option('b_sanitize')],
    suite: ['io', 'c'],
    env: test_env,
    depends: plugin_modules,
  )
endif
