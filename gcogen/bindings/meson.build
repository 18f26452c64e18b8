# Entered once the library exists: see gcogen_dep, build_gir and gcogen_gir.

python_bindings = get_option('python').require(build_gir,
  error_message: 'the Python bindings need introspection',
)
build_python = false
python_extension = []
if build_gir
  subdir('python')
  subdir('gjs')
endif

vapi = get_option('vapi').require(build_gir, error_message: 'the VAPI needs introspection')
vapigen = find_program('vapigen', version: '>= 0.56', required: vapi)
build_vapi = vapigen.found() and add_languages('vala', native: false, required: vapi)
if build_vapi
  subdir('vala')
endif
