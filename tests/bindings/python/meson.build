# The `current` configuration names a second Python, with another PyGObject.
pythons = {}
if run_command(python, '-c', 'import gi', check: false).returncode() == 0
  pythons += {'python': python.full_path()}
endif
second_python = find_program('second-python', required: false)
if second_python.found()
  pythons += {'second-python': second_python.full_path()}
endif

mypy = find_program('mypy', required: false)

python_env = binding_env
python_env.set('PYTHONWARNINGS', 'error::RuntimeWarning')

foreach label, program : pythons
  commands = {}
  foreach name : ['asyncio', 'consume', 'cycles', 'differential', 'habits', 'memory', 'model',
                  'operators', 'produce', 'sources', 'threads']
    commands += {name: [program, files('test-@0@.py'.format(name))]}
  endforeach

  if label == 'python' and mypy.found()
    commands += {'stubs': [program, files('test-stubs.py'), meson.project_source_root(),
                           mypy.full_path()]}
  endif

  if gtk_dep.found() and xvfb_run.found()
    commands += {'chat': [
      on_virtual_screen, program, files('test-chat.py', '../../../doc/examples/chat.py'),
    ]}
    commands += {'search': [
      on_virtual_screen, program, files('test-search.py', '../../../doc/examples/search.py'),
    ]}
    if find_program('xdotool', required: false).found()
      commands += {'output': [
        on_virtual_screen, program, files('../../model/test-output.py'),
        program, files('../../../doc/examples/output.py'),
      ]}
    endif
    if run_command(program, '-c', 'import gi.events', check: false).returncode() == 0
      foreach name : ['asyncio', 'differential', 'operators', 'threads']
        commands += {name + '-events': [on_virtual_screen, commands[name], '--events']}
      endforeach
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
