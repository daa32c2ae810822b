sources += files(
  'changing.c',
  'console.c',
  'dispatch.c',
  'help.c',
  'options.c',
  'overwrite.c',
  'reading.c',
  'serve.c',
  'serve_worker.c',
  'track.c',
)
