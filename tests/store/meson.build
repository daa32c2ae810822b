suites += {'store': files(
  'bulk.c',
)}
