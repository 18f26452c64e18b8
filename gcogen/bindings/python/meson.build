# PyGObject looks for gi/overrides/Gcogen in every folder on Python's path.
python_override_path = meson.current_source_dir()

# For /usr/local, meson picks a folder that Debian's Python does not search. So ask Python first.
python_install_dir = run_command(python, '-c', '''
import site, sys
print(next((d for d in site.getsitepackages() if d.startswith(sys.argv[1])), ""))
''', get_option('prefix') / 'lib', check: true).stdout().strip()
if python_install_dir == '' or get_option('python.platlibdir') != ''
  python_install_dir = python.get_install_dir(pure: false)
endif

install_subdir('gi',
  install_dir: python_install_dir,
  exclude_directories: 'overrides/Gcogen/__pycache__',
  install_tag: 'python-runtime',
)

test_env.prepend('PYTHONPATH', python_override_path)
meson.add_devenv({'PYTHONPATH': python_override_path}, method: 'prepend')
