# Both sides of the Python and GJS cases.
if build_gir
  sum_library = shared_library('sum', 'sum.c',
    dependencies: gcogen_shared_dep,
    override_options: bench_options,
  )
  gnome.generate_gir(sum_library,
    sources: 'sum.h',
    namespace: 'Sum',
    nsversion: '1',
    includes: gcogen_gir[0],
    extra_args: '--quiet',
  )

  python_libraries = ':'.join([meson.project_build_root() / 'gcogen', meson.current_build_dir()])
  bench_programs += {'python': [
    'env', 'PYTHONDONTWRITEBYTECODE=1', 'PYTHONPATH=' + python_override_path,
    'GI_TYPELIB_PATH=' + python_libraries, 'LD_LIBRARY_PATH=' + python_libraries,
    python.full_path(), meson.current_source_dir() / 'python-sides.py',
  ]}
endif

if build_gir and gjs.found()
  gjs_libraries = meson.project_build_root() / 'gcogen'
  bench_programs += {'gjs': [
    'env', 'GI_TYPELIB_PATH=' + gjs_libraries, 'LD_LIBRARY_PATH=' + gjs_libraries,
    gjs.full_path(), '-m', meson.current_source_dir() / 'gjs-sides.js',
  ]}
endif
