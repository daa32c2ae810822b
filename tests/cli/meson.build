suites += {'cli': files(
  'import.c',
  'output.c',
  'query.c',
  'scripts.c',
  'usage.c',
  'views.c',
)}
