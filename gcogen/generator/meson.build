gcogen_sources += files(
  'gcogen-base-generator.c',
  'gcogen-census.c',
  'gcogen-front-close.c',
  'gcogen-front.c',
  'gcogen-generator.c',
  'gcogen-remote.c',
)

gcogen_headers += files(
  'gcogen-generator.h',
  'gcogen-base-generator.h',
  'gcogen-census.h',
)
