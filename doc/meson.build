example_programs = {}
if build_examples
  subdir('examples')
endif

gtk_doc = get_option('gtk_doc').require(build_shared,
  error_message: 'the manual needs the shared library',
)
gtkdoc_check = find_program('gtkdoc-check', required: gtk_doc)

if gtkdoc_check.found() and find_program('pandoc', required: gtk_doc).found()
  # Not gnome.gtkdoc(), which wants the lists of chapters and sections kept by hand.
  manual = custom_target('manual',
    output: 'gcogen',
    depfile: 'manual.d',
    command: [
      python, files('build-manual.py'),
      '--source-dir', meson.project_source_root(),
      '--build-dir', meson.project_build_root(),
      '--version', meson.project_version(),
      '--cc', ' '.join(cc.cmd_array()),
      '--target', '@OUTPUT@',
      '--depfile', '@DEPFILE@',
    ],
    depends: gcogen_shared,
    install: true,
    install_dir: get_option('datadir') / 'gtk-doc' / 'html',
    install_tag: 'doc',
  )

  if build_tests
    # The check only counts the symbols; the files name them.
    test('gtk-doc', find_program('sh'),
      args: ['-c', '"$0" || { tail -n +1 gcogen-un*.txt; exit 1; }', gtkdoc_check.full_path()],
      suite: 'project',
      env: {'DOC_MODULE': 'gcogen', 'DOC_MAIN_SGML_FILE': 'gcogen-docs.xml'},
      workdir: meson.current_build_dir() / 'gtk-doc',
      depends: manual,
    )
  endif
endif
