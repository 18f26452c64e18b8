tests += [
]

static_tests += [
]

if build_gir
  subdir('fixture')
  subdir('python')
endif
if build_vapi
  subdir('vala')
endif
