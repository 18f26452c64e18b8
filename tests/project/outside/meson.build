project('outside', 'c')

executable('outside', 'outside.c', dependencies: dependency('gcogen-1'))

if get_option('vala')
  add_languages('vala', native: false)
  gcogen = dependency('gcogen-1')
  if gcogen.type_name() == 'internal'
    gcogen = subproject('gcogen').get_variable('gcogen_vala_dep')
  endif
  executable('outside-vala', 'outside.vala', dependencies: [gcogen, dependency('gio-2.0')])
endif
