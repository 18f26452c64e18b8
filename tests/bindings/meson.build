tests += [
]

static_tests += [
]

if build_gir
  subdir('fixture')
endif
if build_python
  subdir('python')
endif
if build_gir and gjs.found()
  subdir('gjs')
endif
if build_vapi
  subdir('vala')
endif

if build_vapi and build_python and gjs.found()
  test('overview', python,
    args: [
      files('test-overview.py', meson.project_source_root() / 'doc/overview.md'),
      meson.project_source_root(), gcogen_vapi, gjs.full_path(), gjs_module,
    ],
    suite: 'bindings',
    env: binding_env,
    depends: [binding_depends, python_extension],
  )
endif
