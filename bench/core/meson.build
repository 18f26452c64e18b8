# gcogen's sides for frames, fibers and buffers.
core = executable('core', 'core-main.c', 'core-producers.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'core': [core.full_path()]}
