test_deps += dependency('gio-unix-2.0')
tests += [
  'chain',
  'combine',
  'concurrent',
  'endings',
  'model',
  'fusion',
  'parallel',
  'read-ahead',
  'recover',
  'reply',
  'tee',
  'timed',
  'untimed',
]

test_deps += declare_dependency(
  link_with: static_library('rig', 'rig.c', dependencies: [gcogen_headers_dep, test_support_dep]),
)

if build_examples
  test('grep', python,
    args: [files('test-grep.py'), example_programs['grep']],
    suite: 'operators',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif

if 'duplicates' in example_programs
  test('duplicates', python,
    args: [files('test-duplicates.py'), example_programs['duplicates']],
    suite: 'operators',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif
