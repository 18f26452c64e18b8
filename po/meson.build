build_catalogues = find_program('msgfmt', required: false).found()
if build_catalogues
  import('i18n').gettext(api_name, preset: 'glib')
endif
