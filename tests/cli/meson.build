suites += {'cli': files(
  'import.c',
  'long_names.c',
  'output.c',
  'overwrite.c',
  'pasted_sql.c',
  'plurals.c',
  'query.c',
  'scripts.c',
  'typed_sql.c',
  'usage.c',
  'views.c',
  'wrapping.c',
)}
