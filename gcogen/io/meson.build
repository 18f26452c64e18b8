gcogen_sources += files(
  'gcogen-close.c',
  'gcogen-io-backend.c',
  'gcogen-io-file.c',
  'gcogen-io-operation.c',
  'gcogen-io-poll.c',
  'gcogen-io-reactor.c',
  'gcogen-io-socket.c',
  'gcogen-io-transfer.c',
  'gcogen-io.c',
  'gcogen-stream.c',
)
if host_machine.system() == 'linux'
  gcogen_sources += files('gcogen-io-epoll.c')
endif

gcogen_headers += files(
  'gcogen-io.h',
  'gcogen-stream.h',
  'gcogen-io-backend.h',
)
