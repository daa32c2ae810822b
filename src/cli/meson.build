sources += files(
  'arguments.c',
  'changing.c',
  'console.c',
  'dispatch.c',
  'help.c',
  'overwrite.c',
  'perf_line.c',
  'reading.c',
  'record.c',
  'serve.c',
  'serve_worker.c',
  'track.c',
)
