gcogen_sources += files(
  'gcogen-buffer-lease.c',
  'gcogen-buffer.c',
  'gcogen-fixed-buffer.c',
  'gcogen-policy-buffer.c',
)

gcogen_headers += files(
  'gcogen-buffer.h',
  'gcogen-fixed-buffer.h',
  'gcogen-policy-buffer.h',
)
