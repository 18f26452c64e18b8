tests += [
  'endings',
  'model',
  'parallel',
  'timed',
  'untimed',
]

test_deps += declare_dependency(sources: files('rig.c'))
