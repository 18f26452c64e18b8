# `./dev test` sets the second Python up; its PyGObject is new enough to have gi.events.
pythons = {}
if run_command(python, '-c', 'import gi', check: false).returncode() == 0
  pythons += {'python': python.full_path()}
endif
if fs.exists(meson.project_build_root() / 'pygobject/bin/python3')
  pythons += {'python-new': meson.project_build_root() / 'pygobject/bin/python3'}
endif

python_env = binding_env
# The second Python has a GLib of its own, and finds GTK's typelibs where the system's does.
python_env.append('GI_TYPELIB_PATH',
  dependency('gobject-introspection-1.0').get_variable('typelibdir'),
)
python_env.set('PYTHONWARNINGS', 'error::RuntimeWarning')

foreach label, program : pythons
  commands = {}
  foreach name : ['asyncio', 'consume', 'memory', 'produce']
    commands += {name: [program, files('test-@0@.py'.format(name))]}
  endforeach

  if gtk_dep.found() and xvfb_run.found()
    commands += {'example': [
      on_virtual_screen, program, files('test-example.py', '../../../doc/examples/files.py'),
    ]}
    if run_command(program, '-c', 'import gi.events', check: false).returncode() == 0
      commands += {'events': [on_virtual_screen, commands['asyncio'], '--events']}
    endif
  endif

  foreach name, command : commands
    test('@0@-@1@'.format(label, name), find_program('env'),
      args: command,
      suite: ['bindings', 'python'],
      env: python_env,
      depends: binding_depends,
      timeout: test_timeout,
    )
  endforeach
endforeach
