# PyGObject looks for gi/overrides in every folder on Python's path.
python_override_path = meson.current_source_dir() + ':' + meson.current_build_dir()

python_headers_dep = python.dependency(version: '>= 3.11', required: python_bindings,
  include_type: 'system',
)
pygobject_dep = dependency('pygobject-3.0', version: '>= 3.42', required: python_bindings,
  include_type: 'system',
)
build_python = python_headers_dep.found() and pygobject_dep.found()
if not build_python
  subdir_done()
endif

# For /usr/local and ~/.local, meson picks folders that Debian's Python does not search. So ask
# Python: for its own folder under the prefix, or else the one it would use for a user's packages.
python_install_dir = run_command(python, '-c', '''
import os, site, sys, sysconfig
prefix = sys.argv[1]
own = [d for d in site.getsitepackages() if d.startswith(os.path.join(prefix, "lib"))]
print(own[0] if own else sysconfig.get_path("platlib", "posix_user", {"userbase": prefix}))
''', get_option('prefix'), check: true).stdout().strip()
if get_option('python.platlibdir') != ''
  python_install_dir = python.get_install_dir(pure: false)
endif

subdir('extension')
subdir('gi/overrides')

install_subdir('gi/overrides/Gcogen',
  install_dir: python_install_dir / 'gi/overrides',
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)

# The stubs of PyGObject itself, where they are installed, go in the same package and provide its top.
stubs_dir = python_install_dir / 'gi-stubs'
install_subdir('gi-stubs',
  install_dir: python_install_dir,
  exclude_files: fs.exists(stubs_dir / 'repository/Gio.pyi')
                 ? ['__init__.pyi', 'repository/__init__.pyi'] : [],
  install_tag: 'devel',
)

test_env.prepend('PYTHONPATH', python_override_path)
meson.add_devenv({'PYTHONPATH': python_override_path}, method: 'prepend')
