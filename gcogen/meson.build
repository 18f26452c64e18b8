# Lowest first. A folder appends to gcogen_sources, and its public headers to gcogen_headers.
library_folders = [
  'base',
  'buffer',
  'scheduler',
  'waiter',
  'coroutine',
  'generator',
  'io',
  'iter',
  'channel',
  'producer',
  'consumer',
  'sources',
  'operators',
  'model',
]

# What only C can use stays out of the introspection data: these folders, and these headers.
c_only = [
  'coroutine',
  'io',
  'iter',
  'producer',
  'gcogen-fixed-buffer.h',
  'gcogen-hop.h',
]

include_subdir = api_name / 'gcogen'
include_dir = get_option('includedir') / include_subdir

gcogen_sources = []
public_headers = []
gir_headers = []
public_includes = []
binding_includes = ['#include <gcogen/gcogen.h>']
enum_headers = []
enum_sources = []

foreach folder : library_folders
  gcogen_headers = []
  subdir(folder)
  if gcogen_headers.length() == 0
    continue
  endif

  public_headers += gcogen_headers
  install_headers(gcogen_headers, subdir: include_subdir / folder)
  foreach header : gcogen_headers
    # What only language bindings need has an umbrella of its own, and is not in the C reference.
    if fs.name(header).endswith('-bindings.h')
      binding_includes += '#include <gcogen/@0@/@1@>'.format(folder, fs.name(header))
    else
      public_includes += 'gcogen' / folder / fs.name(header)
    endif
    if folder not in c_only and fs.name(header) not in c_only
      gir_headers += header
    endif
  endforeach

  # One header of enum GTypes a folder, so that a folder never includes those of one above it.
  enums = 'gcogen-@0@-enums'.format(folder)
  public_includes += 'gcogen' / enums + '.h'
  enum_headers += gnome.mkenums(enums + '.h',
    sources: gcogen_headers,
    fhead: '#pragma once\n\n#include <gcogen/base/gcogen-version.h>\n#include <glib-object.h>\n\nG_BEGIN_DECLS\n',
    vhead: 'GCOGEN_API\nGType @enum_name@_get_type (void);\n#define GCOGEN_TYPE_@ENUMSHORT@ (@enum_name@_get_type ())\n',
    ftail: 'G_END_DECLS',
    install_header: true,
    install_dir: include_dir,
  )
  if folder not in c_only
    gir_headers += enum_headers[-1]
  endif
  enum_sources += gnome.mkenums(enums + '.c',
    sources: gcogen_headers,
    fhead: '#include <gcogen/@0@.h>\n'.format(enums),
    fprod: '#include <gcogen/' + folder + '/@basename@>\n',
    vhead: 'G_DEFINE_@TYPE@_TYPE (@EnumName@, @enum_name@',
    vprod: '  , G_DEFINE_ENUM_VALUE (@VALUENAME@, "@valuenick@")',
    vtail: ')\n',
  )
endforeach

include_lines = []
foreach include : public_includes
  include_lines += '#include <@0@>'.format(include)
endforeach
umbrella_header = configure_file(
  input: 'gcogen.h.in',
  output: 'gcogen.h',
  configuration: {'INCLUDES': '\n'.join(include_lines)},
  install_dir: include_dir,
)
configure_file(
  input: 'gcogen.h.in',
  output: 'gcogen-bindings.h',
  configuration: {'INCLUDES': '\n'.join(binding_includes)},
  install_dir: include_dir,
)

gcogen_headers_dep = declare_dependency(
  sources: enum_headers,
  compile_args: public_c_args,
  include_directories: root_include,
  dependencies: glib_deps,
)

gcogen_objects = static_library('gcogen-objects', gcogen_sources, enum_sources,
  c_args: library_c_args,
  dependencies: [gcogen_headers_dep, gcogen_private_deps],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

if build_shared
  version_script = custom_target('version-script',
    input: [public_headers, gcogen_sources],
    output: 'gcogen.map',
    command: [python, files('../build-aux/exports.py'), '@INPUT@'],
    capture: true,
  )
  gcogen_shared = shared_library(api_name, 'base/gcogen-plugin-shared.c',
    c_args: library_c_args,
    gnu_symbol_visibility: 'hidden',
    objects: gcogen_objects.extract_all_objects(recursive: false),
    link_args: [library_link_args, '-Wl,--version-script=' + version_script.full_path()],
    link_depends: version_script,
    dependencies: [gcogen_headers_dep, gcogen_private_deps],
    soversion: soversion,
    version: '@0@.@1@.@2@'.format(soversion, version_parts[1], version_parts[2]),
    install: true,
  )
  gcogen_shared_dep = declare_dependency(link_with: gcogen_shared, dependencies: gcogen_headers_dep)

  # Tells the library beside it that its plugins are in the build tree. It is never installed.
  configure_file(output: 'gcogen-uninstalled', configuration: configuration_data())
endif

introspection = get_option('introspection').require(build_shared,
  error_message: 'introspection needs the shared library',
).disable_auto_if(get_option('b_sanitize') != 'none' or meson.is_cross_build())
build_gir = (find_program('g-ir-scanner', required: introspection).found()
             and dependency('gobject-introspection-1.0', required: introspection).found())

if build_gir
  gir_sources = []
  foreach source : gcogen_sources
    if fs.name(source).endswith('.c')
      gir_sources += source
    endif
  endforeach

  gcogen_gir = gnome.generate_gir(gcogen_shared,
    sources: [gir_headers, gir_sources],
    namespace: 'Gcogen',
    nsversion: api_version,
    identifier_prefix: 'Gcogen',
    symbol_prefix: 'gcogen',
    header: 'gcogen/gcogen.h',
    export_packages: api_name,
    includes: 'Gio-2.0',
    include_directories: root_include,
    extra_args: ['--quiet', '--warn-all'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
