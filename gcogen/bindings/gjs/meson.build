gjs = find_program('gjs', version: '>= 1.72', required: false)
gjs_module = files('gcogen.js')
install_data(gjs_module, install_dir: get_option('datadir') / gjs_module_subdir)
