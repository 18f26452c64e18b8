# The survey's library, and a worker for each interface.
if not build_shared
  subdir_done()
endif

survey_library = shared_library('survey', 'survey.c', 'survey-sources.c',
  dependencies: [gcogen_shared_dep, bench_dep],
  override_options: bench_options,
)

worker = executable('worker', 'worker.c', 'worker-consumers.c', 'worker-operators.c',
  link_with: survey_library,
  dependencies: [gcogen_shared_dep, bench_dep],
  override_options: bench_options,
)
foreach name : ['inline', 'async']
  bench_programs += {'survey-c-' + name: [worker.full_path(), name]}
endforeach

if not build_gir
  subdir_done()
endif

gnome.generate_gir(survey_library,
  sources: 'survey.h',
  namespace: 'Survey',
  nsversion: '1',
  includes: gcogen_gir[0],
  extra_args: '--quiet',
)

survey_libraries = ':'.join([meson.project_build_root() / 'gcogen', meson.current_build_dir()])
with_survey = [
  'env', 'PYTHONDONTWRITEBYTECODE=1', 'PYTHONPATH=' + python_override_path,
  'GI_TYPELIB_PATH=' + survey_libraries, 'LD_LIBRARY_PATH=' + survey_libraries,
]
bench_programs += {
  'survey-python': with_survey + [python.full_path(), meson.current_source_dir() / 'worker.py'],
}

if gjs.found()
  bench_programs += {
    'survey-gjs': with_survey + [gjs.full_path(), '-m', meson.current_source_dir() / 'worker.js'],
  }
endif

if build_vapi
  # The C that valac writes is not free of warnings.
  worker_vala = executable('worker-vala', 'worker.vala', 'survey.vapi',
    c_args: '-w',
    link_with: survey_library,
    dependencies: gcogen_vala_dep,
    override_options: bench_options,
  )
  bench_programs += {'survey-vala': [worker_vala.full_path()]}
endif
