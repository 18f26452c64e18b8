# gcogen's sides for frames, fibers and buffers.
foreach name, source : {'core': 'core-main.c', 'core-probes': 'core-probes.c', 'crowd': 'crowd.c'}
  foreach suffix, placement : name == 'core' ? bench_placements : {'': []}
    program = executable(name + suffix, source, 'core-producers.c',
      c_args: placement,
      dependencies: [gcogen_dep, bench_dep],
      override_options: bench_options,
    )
    bench_programs += {name + suffix: [program.full_path()]}
  endforeach
endforeach
