# PyGObject looks for gi/overrides/Gcogen in every folder on Python's path.
python_override_path = meson.current_source_dir()

install_subdir('gi',
  install_dir: python.get_install_dir(),
  exclude_directories: 'overrides/Gcogen/__pycache__',
  install_tag: 'python-runtime',
)

test_env.prepend('PYTHONPATH', python_override_path)
meson.add_devenv({'PYTHONPATH': python_override_path}, method: 'prepend')
