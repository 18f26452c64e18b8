tests += [
  'children',
]

neighbours = {}

soup_dep = dependency('libsoup-3.0', required: false)
if soup_dep.found()
  neighbours += {'soup': {'deps': soup_dep}}
endif
if gtk_dep.found() and xvfb_run.found()
  neighbours += {'gtk': {'deps': gtk_dep, 'before': on_virtual_screen}}
endif
if find_program('dbus-daemon', required: false).found() and not meson.is_cross_build()
  neighbours += {'dbus': {}}
endif
dex_dep = dependency('libdex-1', required: false)
if dex_dep.found()
  neighbours += {'dex': {'deps': dex_dep}}
endif

foreach name, neighbour : neighbours
  program = executable('test-neighbours-' + name, 'test-@0@.c'.format(name),
    dependencies: [test_support_dep, gcogen_dep, sanitizer_dep, neighbour.get('deps', [])],
  )
  test(name, find_program('env'),
    args: [neighbour.get('before', []), program],
    suite: ['neighbours', 'c'],
    protocol: 'tap',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endforeach
