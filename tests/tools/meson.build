if build_shared
  modules = []
  foreach name, source : {
    'background': meson.project_source_root() / 'doc/examples/background-scheduler.c',
    'faulty-buffer': 'fixtures/faulty-buffer.c',
    'faulty-scheduler': 'fixtures/faulty-scheduler.c',
    'linear': meson.project_source_root() / 'doc/examples/linear-buffer.c',
  }
    modules += shared_module(name, source, dependencies: gcogen_dep, gnu_symbol_visibility: 'hidden')
  endforeach

  test('inspect', python,
    args: [files('test-inspect.py'), gcogen_inspect, meson.current_build_dir(), plugin_names],
    suite: 'tools',
    env: test_env,
    depends: [modules, plugin_modules],
    timeout: test_timeout,
  )
endif
