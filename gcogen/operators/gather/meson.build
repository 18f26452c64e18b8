# What keeps elements: chunks, the buffer operator and the endings.

gcogen_sources += files(
  'gcogen-buffering.c',
  'gcogen-chunk.c',
  'gcogen-endings.c',
  'gcogen-gather.c',
  'gcogen-splice.c',
)
