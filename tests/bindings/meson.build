tests += [
]

static_tests += [
]

if build_gir
  subdir('fixture')
endif
