sources += files(
  'database.c',
  'diagnostics.c',
  'format.c',
  'inserter.c',
  'locks.c',
  'narrowing.c',
  'tables.c',
  'transaction.c',
  'writer.c',
)
