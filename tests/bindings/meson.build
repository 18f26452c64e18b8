tests += [
]

static_tests += [
]

if build_gir
  subdir('fixture')
endif
if build_python
  subdir('python')
endif
if build_gir and gjs.found()
  subdir('gjs')
endif
if build_vapi
  subdir('vala')
endif
