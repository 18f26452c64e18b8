install_headers(
  'gcogen-vala-combine.h',
  'gcogen-vala-consume.h',
  'gcogen-vala-element.h',
  'gcogen-vala-model.h',
  'gcogen-vala-operators.h',
  'gcogen-vala-produce.h',
  'gcogen-vala.h',
  subdir: include_subdir / 'bindings' / 'vala',
)

vapi_dir = get_option('datadir') / 'vala' / 'vapi'
install_data(api_name + '.deps', install_dir: vapi_dir, install_tag: 'devel')

# Not gnome.generate_vapi(), which misses changes to the metadata.
gcogen_vapi = custom_target('vapi',
  input: [gcogen_gir[0], 'Gcogen-1-custom.vala'],
  output: api_name + '.vapi',
  depend_files: 'Gcogen-1.metadata',
  command: [
    vapigen, '--quiet', '--library', api_name, '--pkg=gio-2.0',
    '--metadatadir', meson.current_source_dir(), '--directory', '@OUTDIR@', '@INPUT@',
  ],
  install: true,
  install_dir: vapi_dir,
  install_tag: 'devel',
)
gcogen_vala_dep = declare_dependency(sources: gcogen_vapi, dependencies: [gcogen_dep, glib_deps])
