# gcogen's sides for files, sockets and timers.
program = executable('io',
  'io-echo.c',
  'io-main.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'io': [program.full_path()]}

program = executable('files',
  'files-main.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'files': [program.full_path()]}

program = executable('slow-close',
  'slow-close.c',
  dependencies: [gcogen_dep, bench_dep, dependency('dl')],
  override_options: bench_options,
)
bench_programs += {'slow-close': [program.full_path()]}
