# gcogen's sides for schedulers and threads.
program = executable('threads',
  'main.c',
  'producing.c',
  'scheduling.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'threads': [program.full_path()]}

program = executable('back-pressure',
  'back-pressure.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'back-pressure': [program.full_path()]}
