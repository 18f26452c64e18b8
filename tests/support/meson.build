# Linked into every test, and included as "support/NAME.h".
test_support_sources += files(
  'allocations.c',
  'leftovers.c',
  'play.c',
  'shortage.c',
  'pusher.c',
  'script.c',
  'seeded.c',
  'specimen.c',
  'stage.c',
  'waits.c',
)
