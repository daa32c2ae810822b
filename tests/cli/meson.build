suites += {'cli': files(
  'import.c',
  'output.c',
  'overwrite.c',
  'query.c',
  'scripts.c',
  'usage.c',
  'views.c',
)}
