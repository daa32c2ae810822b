sources += files(
  'database.c',
  'diagnostics.c',
  'format.c',
  'inserter.c',
  'locks.c',
  'narrowing.c',
  'row_batch.c',
  'tables.c',
  'transaction.c',
  'writer.c',
)
