project('gcogen', 'c',
  version: '1.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

fs = import('fs')
gnome = import('gnome')
cc = meson.get_compiler('c')

api_version = '1'
api_name = 'gcogen-' + api_version
soversion = 1
plugin_subdir = api_name / 'plugins'
gjs_module_subdir = api_name / 'gjs'
plugin_dir = get_option('libdir') / plugin_subdir
build_shared = get_option('default_library') != 'static'
build_static = get_option('default_library') != 'shared'

glib_deps = []
foreach name : ['glib-2.0', 'gobject-2.0', 'gio-2.0']
  glib_deps += dependency(name, version: '>= 2.74')
endforeach

# A folder's meson.build may add to these.
gcogen_private_deps = [
  dependency('gmodule-no-export-2.0'),
  dependency('threads'),
  dependency('dl'),
]

switch = get_option('switch')
have_assembly = (host_machine.cpu_family() in ['x86_64', 'aarch64']
                 and cc.sizeof('void *') == 8
                 and cc.get_define('__ELF__') != '')
if switch == 'auto'
  switch = have_assembly ? 'assembly' : 'ucontext'
endif
assert(switch == 'ucontext' or have_assembly,
       'The assembly switch needs x86_64 or aarch64; use -Dswitch=ucontext')

# musl declares the ucontext functions, and leaves them to a library.
if switch == 'ucontext' and not cc.has_function('swapcontext')
  gcogen_private_deps += cc.find_library('ucontext')
endif

liburing_dep = dependency('liburing', version: '>= 2.3', required: get_option('io_uring'))
have_io_uring = liburing_dep.found()

sysprof_dep = dependency('sysprof-capture-4', version: '>= 3.38', required: get_option('sysprof'),
  include_type: 'system',
)
gcogen_private_deps += sysprof_dep

# With no name this is the Python that runs meson: the system's, which has PyGObject.
python = import('python').find_installation()

locale_dir = get_option('prefix') / get_option('localedir')
locale_dir_from_library = run_command(python, '-c',
  'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  locale_dir, get_option('prefix') / get_option('libdir'),
  check: true,
).stdout().strip()

config = configuration_data()
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', api_name)
config.set_quoted('GCOGEN_LOCALE_DIR', locale_dir)
config.set_quoted('GCOGEN_LOCALE_DIR_FROM_LIBRARY', locale_dir_from_library)
config.set_quoted('GCOGEN_PLUGIN_SUBDIR', plugin_subdir)
config.set('GCOGEN_SWITCH_UCONTEXT', switch == 'ucontext' ? 1 : false)
config.set('HAVE_IO_URING', have_io_uring ? 1 : false)
config.set('HAVE_SYSPROF', sysprof_dep.found() ? 1 : false)
config.set('HAVE_VALGRIND', cc.has_header('valgrind/valgrind.h') ? 1 : false)
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Winit-self',
    '-Wlogical-op',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Callbacks have fixed signatures, and GLib's tables are left partly zero by design.
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wno-cast-function-type',
  ),
  language: 'c',
)

# clang 14 takes a variable that is there only for its cleanup, such as a locker, for an unused one.
if cc.get_id() == 'clang'
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

# For the library and its plugins: calls within one binary are direct, and skip the PLT between two.
library_c_args = ['-DG_LOG_DOMAIN="Gcogen"'] + cc.get_supported_arguments(
  '-fno-semantic-interposition',
  '-fno-plt',
  # A short loop that crosses a cache line takes a cycle more.
  '-falign-loops=64',
  # Pairs of pointers would go through vector registers, which slows the loads that follow.
  '-fno-tree-slp-vectorize',
)
library_c_args += ['-include', meson.project_source_root() / 'gcogen/base/gcogen-hints-private.h']
if not get_option('assertions')
  library_c_args += ['-DG_DISABLE_ASSERT', '-DG_DISABLE_CAST_CHECKS']
endif
# A hop runs on a context of made-up size, for which the C library's shadow stack would be too small.
if switch == 'ucontext'
  library_c_args += cc.get_supported_arguments('-fcf-protection=none', '-mbranch-protection=none')
endif
# For all code that may run on a fiber: a large frame must touch the guard page, not step over it.
public_c_args = cc.get_supported_arguments('-fstack-clash-protection')
library_link_args = cc.get_supported_link_arguments(
  '-Wl,-Bsymbolic-functions',
  '-Wl,-z,noexecstack',
  '-Wl,-z,relro',
  '-Wl,-z,now',
  # Registered GTypes and running threads point into the code for good.
  '-Wl,-z,nodelete',
)

root_include = include_directories('.')

subdir('gcogen')
subdir('plugins')

# Nothing calls this constructor, so a static link has to ask for it.
static_link_args = ['-Wl,--undefined=gcogen_bind_text_domain']
gcogen_static_dep = declare_dependency(
  link_with: gcogen_static,
  link_args: static_link_args,
  dependencies: [gcogen_headers_dep, gcogen_private_deps],
  variables: {'plugindir': get_option('prefix') / plugin_dir},
)

if build_shared
  gcogen_dep = declare_dependency(
    sources: plugins_stamp,
    dependencies: gcogen_shared_dep,
    variables: {'plugindir': get_option('prefix') / plugin_dir},
  )
else
  gcogen_dep = gcogen_static_dep
endif
meson.override_dependency(api_name, gcogen_dep)

import('pkgconfig').generate(build_shared ? gcogen_shared : gcogen_static,
  name: 'gcogen',
  filebase: api_name,
  description: 'Asynchronous generators for GLib',
  subdirs: api_name,
  requires: glib_deps,
  extra_cflags: public_c_args,
  libraries: build_shared ? [] : static_link_args,
  libraries_private: static_link_args,
  variables: {
    'plugindir': '${libdir}' / plugin_subdir,
    'gjs_module': '${prefix}' / get_option('datadir') / gjs_module_subdir / 'gcogen.js',
  },
)

build_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
build_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()

test_env = environment({
  'G_DEBUG': 'fatal-warnings,gc-friendly',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'GCOGEN_PLUGIN_PATH': '',
  'LC_ALL': 'C.UTF-8',
  'LANGUAGE': '',
  'PYTHONDONTWRITEBYTECODE': '1',
})
test_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir() / 'gcogen')
test_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir() / 'gcogen')

# Every program that the tests run links this.
sanitizer_dep = declare_dependency()
if get_option('b_sanitize') == 'thread'
  sanitizer_dep = declare_dependency(
    link_whole: static_library('tsan-glib', 'tests/support/tsan-glib.c', dependencies: glib_deps),
    link_args: '-Wl,--export-dynamic',
  )
endif

# The library never links GTK: an example does, and a test and a benchmark run it on Xvfb.
gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system',
  required: get_option('gtk_example').disable_auto_if(meson.is_subproject()),
)
xvfb_run = find_program('xvfb-run', required: false)
# The arguments of env(1) that come before such a program.
on_virtual_screen = [
  'GDK_BACKEND=x11', 'GDK_DEBUG=gl-disable', 'GSK_RENDERER=cairo', 'GTK_A11Y=none',
  'GSETTINGS_BACKEND=memory', 'DBUS_SESSION_BUS_ADDRESS=disabled:',
  # GLib has no frame pointers, so the quick unwinder would not reach the functions that are named.
  'LSAN_OPTIONS=fast_unwind_on_malloc=0:malloc_context_size=8:suppressions="@0@"'.format(
    meson.project_source_root() / 'tests/project/gtk-leaks.supp',
  ),
  'xvfb-run', '--auto-servernum', '--server-args=-screen 0 1280x800x24 -nolisten tcp',
]

subdir('gcogen/bindings')
subdir('gcogen/tools')
subdir('po')
subdir('doc')
if build_tests
  subdir('tests')
endif
if get_option('bench').allowed() and fs.exists('bench/meson.build')
  subdir('bench')
endif

summary({
  'Stack switch': switch,
  'io_uring': have_io_uring,
  'Sysprof marks': sysprof_dep.found(),
  'Introspection': build_gir,
  'Tests': build_tests,
  'Examples': build_examples,
}, bool_yn: true)
