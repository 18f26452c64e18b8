# Walks: the find example beside fd, and what the main loop feels of a huge folder.
program = executable('walk-probe',
  'walk-probe.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'walk-probe': [program.full_path()]}

fdfind = find_program('fdfind', required: false)
if fdfind.found()
  find = executable('find',
    meson.project_source_root() / 'doc/examples/find.c',
    dependencies: gcogen_dep,
    override_options: bench_options,
  )
  program = executable('finders',
    'finders-main.c',
    dependencies: [gcogen_dep, bench_dep],
    c_args: [
      '-DBENCH_FIND="@0@"'.format(find.full_path()),
      '-DBENCH_FDFIND="@0@"'.format(fdfind.full_path()),
    ],
    override_options: bench_options,
  )
  bench_programs += {'finders': [program.full_path()]}
endif
