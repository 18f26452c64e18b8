# A resource is a file that is not native.
helper_deps = [dependency('dl'), dependency('gio-unix-2.0')]
test_deps += declare_dependency(
  link_whole: static_library('source-helpers',
    'helpers.c', 'reading.c', gnome.compile_resources('remote', 'remote.gresource.xml')[0],
    dependencies: [gcogen_headers_dep, test_support_dep, helper_deps],
  ),
  dependencies: helper_deps,
)

tests += [
  'cursor',
  'events',
  'follow',
  'input-stream',
  'lines',
  'property',
  'sequences',
  'signal',
  'slow-files',
  'spawn',
  'walk',
  'walk-ahead',
  'walk-remote',
  'watch',
]

static_tests += [
  'splitter',
  'utf8',
]

if build_examples
  test('examples', python,
    args: [files('test-examples.py'), example_programs['lines'], example_programs['find']],
    suite: 'sources',
    env: test_env,
    depends: plugin_modules,
    timeout: test_timeout,
  )
endif

# Each is a class of the script.
foreach name, test_case : {
  'build-log': 'BuildLog',
  'disk-usage': 'DiskUsage',
  'events': 'Events',
  'follow': 'Follow',
  'git-log': 'GitLog',
  'live-folder': 'LiveFolder',
  'providers': 'Providers',
}
  if name in example_programs
    test('recipe-' + name, python,
      args: [files('test-recipes.py'), example_programs[name], test_case],
      suite: 'sources',
      env: test_env,
      depends: plugin_modules,
      timeout: test_timeout,
    )
  endif
endforeach
