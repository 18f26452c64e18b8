# The C that valac writes is not free of warnings.
vala_settings = {'dependencies': gcogen_vala_dep, 'c_args': '-w'}

vala_plugins = []
foreach name : ['buffer', 'scheduler']
  vala_plugins += shared_module('vala-' + name, 'plugin-@0@.vala'.format(name), kwargs: vala_settings)
endforeach

vala_env = binding_env
vala_env.set('GCOGEN_PLUGIN_PATH', meson.current_build_dir())
vala_test_settings = {
  'suite': ['bindings', 'vala'],
  'env': vala_env,
  'depends': [plugin_modules, vala_plugins],
  'timeout': test_timeout,
}

foreach name : ['buffer', 'scheduler']
  test('vala-plugin-' + name, gcogen_inspect,
    args: ['--check', 'vala-' + name],
    kwargs: vala_test_settings,
  )
endforeach

test('vala',
  executable('test-vala',
    'main.vala',
    'test-consume.vala',
    'test-everyday.vala',
    'test-implement.vala',
    'test-memory.vala',
    'test-model.vala',
    'test-operators.vala',
    link_with: fixture_library,
    kwargs: vala_settings,
  ),
  protocol: 'tap',
  kwargs: vala_test_settings,
)

if build_examples
  test('vala-example', python,
    args: [files('../test-common-words.py'), example_programs['common-words']],
    kwargs: vala_test_settings,
  )
endif
