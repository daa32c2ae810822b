sources += files(
  'columns.c',
  'rows.c',
  'sample_columns.c',
  'tables.c',
  'texts.c',
  'views.c',
)
