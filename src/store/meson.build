sources += files(
  'database.c',
  'diagnostics.c',
  'format.c',
  'inserter.c',
  'tables.c',
  'transaction.c',
  'writer.c',
)
