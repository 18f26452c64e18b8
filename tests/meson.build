# Each folder appends NAME, for its test-NAME.c, to one of:
#   tests         linked with the shared library, which loads the plugins
#   static_tests  linked with the static copy, which shows the internals
# The program is tests/test-FOLDER-NAME in the build tree; `meson test --suite FOLDER NAME` runs it.
test_folders = ['base', 'buffer', 'scheduler', 'coroutine', 'generator', 'io', 'sources', 'operators']
test_folders += ['model', 'bindings', 'tools', 'neighbours', 'fuzz', 'project']
test_timeout = 60

test_support_sources = []
subdir('support')
test_support_dep = declare_dependency(include_directories: include_directories('.'))
if test_support_sources.length() > 0
  test_support_dep = declare_dependency(
    dependencies: test_support_dep,
    link_with: static_library('test-support', test_support_sources,
      dependencies: gcogen_headers_dep,
    ),
  )
endif

foreach folder : test_folders
  tests = []
  static_tests = []
  # Targets that the folder's tests need when they run, and libraries that they link.
  test_depends = []
  test_deps = []
  subdir(folder)

  folder_env = test_env
  folder_env.set('G_TEST_SRCDIR', meson.current_source_dir() / folder)
  folder_env.set('G_TEST_BUILDDIR', meson.current_build_dir() / folder)

  foreach name : tests + static_tests
    program = executable('test-@0@-@1@'.format(folder, name), folder / 'test-@0@.c'.format(name),
      dependencies: [
        test_support_dep,
        name in static_tests ? gcogen_static_dep : gcogen_dep,
        dependency('threads'),
        sanitizer_dep,
        test_deps,
      ],
    )
    test(name, program,
      suite: [folder, 'c', 'gtest'],
      protocol: 'tap',
      env: folder_env,
      depends: [plugin_modules, test_depends],
      timeout: test_timeout,
    )
  endforeach
endforeach
