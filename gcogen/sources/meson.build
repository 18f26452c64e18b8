gcogen_sources += files(
  'gcogen-batch.c',
  'gcogen-call.c',
  'gcogen-cursor.c',
  'gcogen-cutter.c',
  'gcogen-entry.c',
  'gcogen-events.c',
  'gcogen-folder.c',
  'gcogen-pump.c',
  'gcogen-read-file.c',
  'gcogen-read-generator.c',
  'gcogen-read-stream.c',
  'gcogen-read.c',
  'gcogen-sequences.c',
  'gcogen-signal.c',
  'gcogen-source.c',
  'gcogen-walk.c',
)

gcogen_headers += files(
  'gcogen-sequences.h',
  'gcogen-read.h',
  'gcogen-walk.h',
  'gcogen-entry.h',
  'gcogen-events.h',
  'gcogen-signal.h',
  'gcogen-cursor.h',
)
