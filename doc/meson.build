example_programs = {}
if build_examples
  subdir('examples')
endif
