# Checks of the project's own rules. Each prints what breaks its rule, and fails if anything does.
checks = ['layers', 'potfiles']
if build_shared
  checks += ['availability', 'exports', 'headers']
endif
if build_gir
  checks += 'introspection'
endif
if build_catalogues
  checks += 'catalogues'
endif

# The manual shows every optional part, so its samples can only be checked in a build with all.
complete = build_examples
foreach option : ['introspection', 'vapi', 'gtk_example', 'sqlite_example']
  complete = complete and get_option(option).enabled()
endforeach
if complete
  checks += 'samples'
endif

check_depends = [gcogen_objects, plugin_modules]
if build_shared
  check_depends += gcogen_shared
endif
if build_gir
  check_depends += [gcogen_gir, python_extension]
endif
if build_vapi
  check_depends += gcogen_vapi
endif

check_env = test_env
check_env.set('GCOGEN_SOURCE_DIR', meson.project_source_root())
check_env.set('GCOGEN_BUILD_DIR', meson.project_build_root())
check_env.set('CC', ' '.join(cc.cmd_array()))
check_env.set('MESON', find_program('meson').full_path())
check_env.set('GCOGEN_PLUGIN_NAMES', ' '.join(plugin_names))
check_env.prepend('PKG_CONFIG_PATH', meson.global_build_root() / 'meson-uninstalled')

foreach name : checks
  test(name, python,
    args: files('test-@0@.py'.format(name)),
    suite: name == 'introspection' ? ['project', 'gir'] : 'project',
    env: check_env,
    depends: check_depends,
    timeout: 4 * test_timeout,
  )
endforeach

if build_shared
  installed_parts = build_catalogues ? ['catalogues'] : []
  if build_gir
    installed_parts += (build_python ? ['python'] : []) + (gjs.found() ? ['gjs'] : [])
  endif
  if build_vapi
    installed_parts += 'vala'
  endif
  # It builds the library twice, so it starts first.
  test('installation', python,
    args: [files('test-installation.py'), installed_parts],
    suite: ['project', 'outside'],
    env: check_env,
    priority: 1,
    timeout: 10 * test_timeout,
  )

  test('notes', python,
    args: [files('test-notes.py'), switch == 'ucontext' ? switch : host_machine.cpu_family()],
    suite: ['project', 'c', 'elf'],
    env: check_env,
    depends: gcogen_shared,
  )
endif

gdb = find_program('gdb', required: false)
if gdb.found() and switch == 'assembly' and not meson.is_cross_build()
  test('gdb', python,
    args: [
      files('test-gdb.py'),
      executable('debuggee', 'debuggee.c', dependencies: [gcogen_dep, sanitizer_dep]),
    ],
    suite: 'project',
    env: test_env,
    timeout: test_timeout,
  )
endif

if sysprof_dep.found() and not meson.is_cross_build()
  test('marks', python,
    args: [
      files('test-marks.py'),
      executable('profiled', 'profiled.c', dependencies: [gcogen_dep, sanitizer_dep]),
    ],
    suite: ['project', 'c'],
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif
