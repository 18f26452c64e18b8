gcogen_sources += files(
  'gcogen-batch.c',
  'gcogen-call.c',
  'gcogen-cutter.c',
  'gcogen-entry.c',
  'gcogen-folder.c',
  'gcogen-pump.c',
  'gcogen-read-file.c',
  'gcogen-read-stream.c',
  'gcogen-read.c',
  'gcogen-sequences.c',
  'gcogen-source.c',
  'gcogen-walk.c',
)

gcogen_headers += files(
  'gcogen-entry.h',
  'gcogen-read.h',
  'gcogen-sequences.h',
  'gcogen-walk.h',
)
