add_languages('cpp', native: false)

peers = {
  'asio': {
    'sources': ['asio-main.cpp'],
    'dependencies': [dependency('boost', version: '>= 1.81'), dependency('threads')],
  },
  'baseline': {'sources': ['baseline-main.cpp', 'baseline-producers.cpp']},
  'coroutine2': {
    'sources': ['coroutine2-main.cpp', 'coroutine2-producers.cpp'],
    'dependencies': [dependency('boost', modules: ['context'])],
  },
  'glib': {
    'sources': [
      'glib-echo.c',
      'glib-files.c',
      'glib-main-context.c',
      'glib-main.c',
      'glib-producers.c',
    ],
  },
}

foreach name, peer : peers
  foreach suffix, placement : name in ['baseline', 'coroutine2'] ? bench_placements : {'': []}
    program = executable(
      name + suffix,
      peer['sources'],
      # NDEBUG turns off Boost's assertions; short debug information saves compile time.
      cpp_args: ['-DNDEBUG', '-g1', '-Wno-missing-field-initializers', placement],
      dependencies: [bench_dep, peer.get('dependencies', [])],
      override_options: bench_options + ['cpp_std=c++20'],
    )
    bench_programs += {name + suffix: [program.full_path()]}
  endforeach
endforeach
