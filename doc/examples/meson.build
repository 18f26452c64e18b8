search_sources = files('search-matches.c', 'search-window.c')

# One row an example: 'NAME': {...}, built from NAME.c. Every key is optional.
#   'sources'  other files than NAME.c
#   'deps'     libraries; the example is left out if one was not found
#   'args'     what the tests run it with (they expect exit status 0)
#   'run'      false if a test elsewhere runs it, through example_programs['NAME']
sqlite_dep = dependency('sqlite3', required: get_option('sqlite_example'))
dex_dep = dependency('libdex-1', required: false)

examples = {
  'countdown': {},
  'dex': {'deps': [dex_dep]},
  'duplicates': {'run': false},
  'echo-server': {'run': false},
  'find': {'args': [meson.project_source_root() / 'po']},
  'follow': {'run': false},
  'grep': {'run': false},
  'lines': {'args': [meson.project_source_root() / 'COPYING']},
  'loader-gcogen': {'sources': ['loader-gcogen.c', 'loader-main.c'], 'run': false},
  'loader-gtask': {'sources': ['loader-gtask.c', 'loader-main.c'], 'run': false},
  'operator': {},
  'output': {'deps': [gtk_dep], 'run': false},
  'pages': {'deps': [sqlite_dep], 'run': false},
  'producers': {},
  'search': {'sources': ['search.c', search_sources], 'deps': [gtk_dep], 'run': false},
  'sqlite': {'deps': [sqlite_dep]},
}

foreach name : ['build-log', 'disk-usage', 'events', 'git-log', 'live-folder', 'providers']
  examples += {name: {
    'sources': 'recipes' / name + '.c',
    'deps': name == 'events' ? [dependency('libsoup-3.0', required: false)] : [],
    'run': false,
  }}
endforeach

foreach name, example : examples
  example_deps = example.get('deps', [])
  found = true
  foreach dep : example_deps
    found = found and dep.found()
  endforeach
  if not found
    continue
  endif

  program = executable(name, example.get('sources', name + '.c'),
    dependencies: [gcogen_dep, sanitizer_dep, example_deps],
  )
  example_programs += {name: program}

  if build_tests and example.get('run', true)
    test(name, program,
      args: example.get('args', []),
      suite: ['examples', 'c'],
      env: test_env,
      depends: plugin_modules,
    )
  endif
endforeach

if build_vapi
  # The C that valac writes is not free of warnings.
  example_programs += {'common-words': executable('common-words', 'common-words.vala',
    dependencies: gcogen_vala_dep,
    c_args: '-w',
  )}
endif
