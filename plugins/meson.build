# One row a plugin: 'NAME': {'sources': [files in plugins/NAME/], 'deps': [...], 'enabled': bool}.
# Only 'sources' is needed. The C name given to GCOGEN_DEFINE_PLUGIN is NAME with '_' for '-'.
plugins = {
  'array': {'sources': ['gcogen-array.c']},
  'budget': {'sources': ['gcogen-budget.c']},
  'latest': {'sources': ['gcogen-latest.c']},
  'io-uring': {'sources': ['gcogen-io-uring.c'], 'deps': [liburing_dep], 'enabled': have_io_uring},
  'manual': {'sources': ['gcogen-manual.c']},
  'ring': {'sources': ['gcogen-ring.c']},
  'thread-pool': {'sources': ['gcogen-thread-pool.c']},
}

plugin_names = []
plugin_modules = []
builtin_objects = []
builtin_deps = []
builtin_entries = []

foreach name, plugin : plugins
  if not plugin.get('enabled', true)
    continue
  endif

  plugin_names += name
  plugin_sources = []
  foreach source : plugin['sources']
    plugin_sources += files(name / source)
  endforeach
  plugin_deps = plugin.get('deps', [])

  if build_shared
    plugin_modules += shared_module('gcogen-' + name, plugin_sources,
      c_args: library_c_args,
      link_args: library_link_args,
      dependencies: [gcogen_shared_dep, plugin_deps],
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: plugin_dir,
    )
  endif

  builtin_objects += static_library('builtin-' + name, plugin_sources,
    c_args: [library_c_args, '-DGCOGEN_PLUGIN_BUILTIN'],
    dependencies: [gcogen_headers_dep, plugin_deps],
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  ).extract_all_objects(recursive: false)
  builtin_deps += plugin_deps
  builtin_entries += 'PLUGIN (@0@)'.format(name.underscorify())
endforeach

builtin_table = configure_file(
  input: 'builtin-plugins.c.in',
  output: 'builtin-plugins.c',
  configuration: {'PLUGINS': ' '.join(builtin_entries)},
)

# Whatever links the library depends on this, so building a program builds the plugins it loads.
plugins_stamp = custom_target('plugins-stamp',
  output: 'plugins.stamp',
  command: [python, '-c', ''],
  capture: true,
  depends: plugin_modules,
)

# The static library is the shared one's objects, with the plugins linked in. It stays out of the
# top build folder, where the introspection scanner would link it in place of the shared one.
gcogen_static = static_library(api_name, builtin_table,
  objects: [gcogen_objects.extract_all_objects(recursive: false), builtin_objects],
  dependencies: [gcogen_headers_dep, gcogen_private_deps, builtin_deps],
  gnu_symbol_visibility: 'hidden',
  build_by_default: build_static,
  install: build_static,
)
