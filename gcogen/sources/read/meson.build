gcogen_sources += files(
  'gcogen-child.c',
  'gcogen-cursor.c',
  'gcogen-decoder.c',
  'gcogen-descriptor.c',
  'gcogen-follow.c',
  'gcogen-input-stream.c',
  'gcogen-read-ahead.c',
  'gcogen-read-batch.c',
  'gcogen-read-file.c',
  'gcogen-read-generator.c',
  'gcogen-read-stream.c',
  'gcogen-read.c',
  'gcogen-spawn.c',
  'gcogen-splitter.c',
  'gcogen-utf8.c',
)

gcogen_headers += files(
  '../gcogen-read.h',
  '../gcogen-spawn.h',
  '../gcogen-follow.h',
  '../gcogen-input-stream.h',
  '../gcogen-cursor.h',
)
