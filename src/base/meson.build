sources += files(
  'arena.c',
  'error.c',
  'file.c',
  'intern.c',
  'memory.c',
  'monitor.c',
  'parse.c',
  'string_pool.c',
  'text.c',
)
