# An element passes through several of its files.
python_lto = cc.has_link_argument('-flto') ? ['-flto'] : []

# It is built here so that Python finds it in the build tree as it does once it is installed.
python_extension = shared_module('_gi_gcogen', python_extension_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: cc.get_supported_arguments('-fno-plt') + python_lto,
  link_args: python_lto,
  dependencies: [
    gcogen_shared_dep,
    dependency('gio-unix-2.0'),
    python_headers_dep.partial_dependency(compile_args: true, includes: true),
    pygobject_dep.partial_dependency(compile_args: true, includes: true),
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: python_install_dir / 'gi/overrides',
  install_tag: 'python-runtime',
)
