gjs = find_program('gjs', version: '>= 1.72', required: false)
gjs_module_dir = get_option('datadir') / gjs_module_subdir

gjs_module = custom_target('gjs-module',
  input: 'gcogen.js',
  output: 'gcogen.js',
  depend_files: files(
    'arguments.js',
    'collector.js',
    'elements.js',
    'endings.js',
    'errors.js',
    'generators.js',
    'loops.js',
    'methods.js',
    'model.js',
    'operators.js',
    'producer.js',
    'push-handle.js',
    'reader.js',
    'replies.js',
    'slices.js',
    'sources.js',
    'stage.js',
  ),
  command: [find_program('join-modules.py'), '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: gjs_module_dir,
  install_tag: 'runtime',
)

gjs_declarations = files('gcogen.d.ts')
install_data(gjs_declarations, install_dir: gjs_module_dir, install_tag: 'devel')
