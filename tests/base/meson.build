suites += {'base': files(
  'cursor.c',
  'intern.c',
  'text.c',
)}
