bench_harness = static_library(
  'bench-harness',
  'bench.c',
  'bench-echo.c',
  'bench-files.c',
  'bench-ints.c',
  'bench-owned.c',
  c_args: '-DBENCH_FIXTURE_DIR="@0@"'.format(meson.current_build_dir() / 'fixtures'),
  dependencies: glib_deps,
  override_options: bench_options,
)

bench_dep = declare_dependency(
  link_with: bench_harness,
  include_directories: include_directories('.'),
  dependencies: glib_deps,
)

bench_programs += {
  'describe-workload': [
    executable(
      'describe-workload',
      'describe-workload.c',
      dependencies: bench_dep,
      override_options: bench_options,
    ).full_path(),
  ],
}
