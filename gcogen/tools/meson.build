# The tests link the same rules that `gcogen-inspect --check` runs.
conformance_dep = declare_dependency(
  link_with: static_library('conformance',
    'gcogen-buffer-rules.c',
    'gcogen-scheduler-rules.c',
    'gcogen-trial.c',
    dependencies: gcogen_headers_dep,
  ),
)

gcogen_inspect = executable('gcogen-inspect', 'gcogen-inspect.c',
  dependencies: [conformance_dep, gcogen_dep, sanitizer_dep],
  install: true,
  # So that it finds its own library in any prefix, also one that has been moved.
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
meson.override_find_program('gcogen-inspect', gcogen_inspect)
install_man('gcogen-inspect.1')
