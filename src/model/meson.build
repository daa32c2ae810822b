sources += files(
  'columns.c',
  'data.c',
  'data_columns.c',
  'frame_names.c',
  'lens.c',
  'placing.c',
  'rows.c',
  'sample_columns.c',
  'tables.c',
  'texts.c',
  'toolchains.c',
  'views.c',
)
