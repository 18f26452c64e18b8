# gcogen's sides for frames, fibers and buffers.
foreach name, source : {'core': 'core-main.c', 'core-probes': 'core-probes.c'}
  program = executable(name, source, 'core-producers.c',
    dependencies: [gcogen_dep, bench_dep],
    override_options: bench_options,
  )
  bench_programs += {name: [program.full_path()]}
endforeach
core = executable('core', 'core-main.c', 'core-producers.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'core': [core.full_path()]}

crowd = executable('crowd', 'crowd.c', 'core-producers.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'crowd': [crowd.full_path()]}
