version_parts = meson.project_version().split('.')
gcogen_headers += configure_file(
  input: 'gcogen-version.h.in',
  output: 'gcogen-version.h',
  configuration: {'MAJOR': version_parts[0], 'MINOR': version_parts[1], 'MICRO': version_parts[2]},
)

gcogen_sources += files(
  'gcogen-debug.c',
  'gcogen-element-array.c',
  'gcogen-element-type.c',
  'gcogen-text-store.c',
  'gcogen-element-value.c',
  'gcogen-fiber.c',
  'gcogen-hop.c',
  'gcogen-i18n.c',
  'gcogen-job-pool.c',
  'gcogen-leaks.c',
  'gcogen-plugin-module.c',
  'gcogen-plugin.c',
  'gcogen-pool.c',
  'gcogen-profile.c',
  'gcogen-stack.c',
  'gcogen-thread.c',
  'gcogen-version.c',
  'gcogen-view.c',
  switch == 'ucontext' ? 'gcogen-switch-ucontext.c'
                       : 'gcogen-switch-@0@.S'.format(host_machine.cpu_family()),
)

gcogen_headers += files(
  'gcogen-element-type.h',
  'gcogen-hop.h',
  'gcogen-plugin.h',
  'gcogen-view.h',
)
