sources += files(
  'database.c',
  'format.c',
  'inserter.c',
  'locks.c',
  'narrowing.c',
  'percentile.c',
  'row_batch.c',
  'tables.c',
  'transaction.c',
  'user_sql.c',
  'writer.c',
)
