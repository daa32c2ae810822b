sources += files(
  'arena.c',
  'error.c',
  'file.c',
  'intern.c',
  'json.c',
  'memo.c',
  'memory.c',
  'monitor.c',
  'parallel.c',
  'parse.c',
  'string_pool.c',
  'text.c',
)
