tests += [
  'item',
  'loading',
  'merging',
  'mirror',
  'reentry',
]

static_tests += [
  'pace',
]

if build_examples
  test('loaders', python,
    args: [
      files('test-loaders.py'),
      example_programs['loader-gtask'],
      example_programs['loader-gcogen'],
    ],
    suite: ['model', 'c'],
    env: test_env,
    depends: plugin_modules,
  )
endif

if 'search' in example_programs and xvfb_run.found() and find_program('xdotool', required: false).found()
  search_test = executable('test-search', 'test-search.c', search_sources,
    include_directories: include_directories('../../doc/examples'),
    dependencies: [gcogen_dep, gtk_dep],
  )
  test('search', find_program('env'),
    args: [on_virtual_screen, search_test],
    suite: 'model',
    protocol: 'tap',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
  test('output', find_program('env'),
    args: [on_virtual_screen, python.full_path(), files('test-output.py'), example_programs['output']],
    suite: 'model',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif

if 'pages' in example_programs
  test('pages', python,
    args: [files('test-pages.py'), example_programs['pages']],
    suite: 'model',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif
