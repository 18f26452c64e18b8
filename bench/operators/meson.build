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

if gtk_dep.found() and xvfb_run.found()
  list_view = executable('list-view', 'list-view.c', 'model-producers.c',
    dependencies: [gcogen_dep, bench_dep, gtk_dep],
    override_options: bench_options,
  )
  bench_programs += {'list-view': ['env'] + on_virtual_screen + [list_view.full_path()]}
endif
