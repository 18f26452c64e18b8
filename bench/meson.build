bench_options = ['optimization=2', 'b_lto=false']

# Each folder adds to these two. A program's name, as cases.tsv and probes.tsv use it, maps to its
# command: a list of strings. The variables are set for every program.
bench_programs = {}
bench_environment = {}

# A loop of a nanosecond gains or loses a third by where it lies in a cache line. So the programs
# of such cases are built with their functions at each place that the usual alignment allows.
bench_placements = {}
foreach suffix, offset : {'': 0, '-at-16': 16, '-at-32': 32, '-at-48': 48}
  bench_placements += {suffix: cc.get_supported_arguments(
    '-falign-functions=64', '-fpatchable-function-entry=@0@,@0@'.format(offset),
  )}
endforeach

subdir('harness')
subdir('peers')
subdir('core')
subdir('threads')
subdir('io')
subdir('folders')
subdir('operators')
subdir('languages')
subdir('survey')

bench_rows = []
foreach name, command : bench_programs
  bench_rows += '\t'.join(['program', name] + command)
endforeach
foreach name, value : bench_environment
  bench_rows += '\t'.join(['variable', name, value])
endforeach

configure_file(
  input: 'programs.tsv.in',
  output: 'programs.tsv',
  configuration: {'ROWS': '\n'.join(bench_rows)},
)
configure_file(
  input: 'gcogen-bench.in',
  output: 'gcogen-bench',
  configuration: {
    'PYTHON': python.full_path(),
    'SOURCE_DIR': meson.current_source_dir(),
    'BUILD_DIR': meson.current_build_dir(),
  },
)
