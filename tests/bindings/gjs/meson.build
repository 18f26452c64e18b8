gjs_env = binding_env
gjs_env.set('GCOGEN_GJS_MODULE', meson.project_source_root() / 'gcogen/bindings/gjs/gcogen.js')

foreach name : ['consume', 'memory', 'model', 'produce', 'stacks']
  test('gjs-' + name, gjs,
    args: ['-m', files('test-@0@.js'.format(name))],
    suite: ['bindings', 'gjs'],
    protocol: 'tap',
    env: gjs_env,
    depends: binding_depends,
    timeout: 3 * test_timeout,
  )
endforeach

if build_examples
  test('gjs-example', python,
    args: [
      files('../test-common-words.py'),
      gjs.full_path(), '-m', meson.project_source_root() / 'doc/examples/common-words.js',
    ],
    suite: ['bindings', 'gjs'],
    env: gjs_env,
    depends: binding_depends,
  )
endif
