lines_model_dep = declare_dependency(
  link_with: static_library('lines-model', 'lines.c',
    dependencies: [gcogen_headers_dep, test_support_dep],
  ),
)
test_deps += lines_model_dep

static_tests += [
  'lines',
]

# Any compiler builds the entry points. Only clang has the libFuzzer that makes programs of them.
foreach name, model_dep : {'lines': lines_model_dep, 'model': generator_model_dep}
  entry = static_library('fuzz-entry-' + name, 'fuzz-@0@.c'.format(name),
    dependencies: [gcogen_headers_dep, test_support_dep],
  )
  if cc.get_id() == 'clang'
    executable('fuzz-' + name,
      link_whole: entry,
      link_args: '-fsanitize=fuzzer',
      dependencies: [model_dep, test_support_dep, gcogen_static_dep, sanitizer_dep],
      build_by_default: false,
    )
  endif
endforeach
