sources += files(
  'arguments.c',
  'changing.c',
  'console.c',
  'dispatch.c',
  'help.c',
  'overwrite.c',
  'reading.c',
  'serve.c',
  'serve_worker.c',
  'track.c',
)
