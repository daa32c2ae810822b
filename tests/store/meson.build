suites += {'store': files(
  'bulk.c',
  'joins.c',
  'packing.c',
)}
