gcogen_sources += files(
  'gcogen-batch.c',
  'gcogen-cursor.c',
  'gcogen-cutter.c',
  'gcogen-pump.c',
  'gcogen-read-file.c',
  'gcogen-read-generator.c',
  'gcogen-read-stream.c',
  'gcogen-read.c',
)

gcogen_headers += files(
  '../gcogen-read.h',
  '../gcogen-cursor.h',
)
