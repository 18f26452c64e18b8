# PyGObject looks for gi/overrides/Gcogen in every folder on Python's path.
python_override_path = meson.current_source_dir()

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

install_subdir('gi',
  install_dir: python_install_dir,
  exclude_directories: 'overrides/Gcogen/__pycache__',
  install_tag: 'python-runtime',
)

test_env.prepend('PYTHONPATH', python_override_path)
meson.add_devenv({'PYTHONPATH': python_override_path}, method: 'prepend')
