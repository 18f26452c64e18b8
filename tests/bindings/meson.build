tests += [
]

static_tests += [
]

if build_gir
  subdir('fixture')
endif
if build_vapi
  subdir('vala')
endif
