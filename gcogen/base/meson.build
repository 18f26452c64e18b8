version_parts = meson.project_version().split('.')
gcogen_headers += configure_file(
  input: 'gcogen-version.h.in',
  output: 'gcogen-version.h',
  configuration: {'MAJOR': version_parts[0], 'MINOR': version_parts[1], 'MICRO': version_parts[2]},
)

gcogen_sources += files(
  'gcogen-i18n.c',
  'gcogen-plugin-module.c',
  'gcogen-plugin.c',
  'gcogen-version.c',
)

gcogen_headers += files(
  'gcogen-plugin.h',
)
