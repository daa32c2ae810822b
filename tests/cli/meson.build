suites += {'cli': files(
  'import.c',
  'output.c',
  'query.c',
  'usage.c',
  'views.c',
)}
