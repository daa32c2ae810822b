sources += files(
  'cells.c',
  'csv_rows.c',
  'exports.c',
  'formats.c',
  'json_rows.c',
  'output.c',
  'table_rows.c',
)

subdir('parquet')
subdir('fleet')
