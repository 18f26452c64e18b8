# gcogen's sides for frames, fibers and buffers.
foreach name, source : {'core': 'core-main.c', 'core-probes': 'core-probes.c', 'crowd': 'crowd.c'}
  program = executable(name, source, 'core-producers.c',
    dependencies: [gcogen_dep, bench_dep],
    override_options: bench_options,
  )
  bench_programs += {name: [program.full_path()]}
endforeach
