suites += {'cli': files(
  'import.c',
  'output.c',
  'overwrite.c',
  'query.c',
  'scripts.c',
  'typed_sql.c',
  'usage.c',
  'views.c',
)}
