gjs_env = binding_env
gjs_env.set('GCOGEN_GJS_MODULE', gjs_module.full_path())

gjs_tests = [
  'consume',
  'differential',
  'habits',
  'memory',
  'model',
  'operators',
  'produce',
  'stacks',
]
foreach name : gjs_tests
  test('gjs-' + name, gjs,
    args: ['-m', files('test-@0@.js'.format(name))],
    suite: ['bindings', 'gjs'],
    protocol: 'tap',
    env: gjs_env,
    depends: [binding_depends, gjs_module],
    timeout: 3 * test_timeout,
  )
endforeach

sweeps_env = gjs_env
sweeps_env.set('G_DEBUG', 'gc-friendly')
sweeps_env.set('MALLOC_PERTURB_', '0')
test('gjs-sweeps', gjs,
  args: ['-m', files('test-sweeps.js')],
  suite: ['bindings', 'gjs'],
  protocol: 'tap',
  env: sweeps_env,
  depends: binding_depends,
  timeout: 3 * test_timeout,
)

gjs_examples = files(
  meson.project_source_root() / 'doc/examples/common-words.js',
  meson.project_source_root() / 'doc/examples/extension.js',
)

# Compiled code would keep the last few functions that it has called alive.
extension_env = gjs_env
extension_env.set('GJS_DISABLE_JIT', '1')
test('gjs-extension', gjs,
  args: ['-m', files('test-extension.js'), '', gjs_examples[1]],
  suite: ['bindings', 'gjs'],
  protocol: 'tap',
  env: extension_env,
  depends: binding_depends,
  timeout: test_timeout,
)

tsc = find_program('tsc', required: false)
if tsc.found()
  test('gjs-types', python,
    args: [files('test-types.py'), tsc.full_path(), gjs_declarations, gjs_examples],
    suite: ['bindings', 'gjs'],
    timeout: test_timeout,
  )
endif

if build_examples
  test('gjs-example', python,
    args: [
      files('../test-common-words.py'),
      gjs.full_path(), '-m', meson.project_source_root() / 'doc/examples/common-words.js',
    ],
    suite: ['bindings', 'gjs'],
    env: gjs_env,
    depends: [binding_depends, gjs_module],
  )
endif
