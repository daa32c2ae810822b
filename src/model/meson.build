sources += files(
  'rows.c',
)
