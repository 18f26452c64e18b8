gcogen_sources += files(
  'gcogen-consume-close.c',
  'gcogen-consume-foreach.c',
  'gcogen-consume-next.c',
  'gcogen-consume.c',
  'gcogen-reader.c',
  'gcogen-value-batch.c',
)

gcogen_headers += files(
  'gcogen-consume.h',
  'gcogen-reader-bindings.h',
)
