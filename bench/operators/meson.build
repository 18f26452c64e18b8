# gcogen's sides for operators and the list model.

operators = executable('operators', 'operators-main.c', 'operators-stages.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'operators': [operators.full_path()]}

model = executable('model', 'model-main.c', 'model-producers.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'model': [model.full_path()]}

list_memory = executable('list-memory', 'list-memory.c', 'model-producers.c', 'turns.c',
  dependencies: [gcogen_dep, bench_dep],
  override_options: bench_options,
)
bench_programs += {'list-memory': [list_memory.full_path()]}

if gtk_dep.found() and xvfb_run.found()
  foreach name : ['list-sort', 'list-view']
    program = executable(name, name + '.c', 'list-window.c', 'model-producers.c', 'turns.c',
      dependencies: [gcogen_dep, bench_dep, gtk_dep],
      override_options: bench_options,
    )
    bench_programs += {name: ['env'] + on_virtual_screen + [program.full_path()]}
  endforeach
endif
