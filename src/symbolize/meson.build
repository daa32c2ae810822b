sources += files(
  'block_names.c',
  'block_types.c',
  'data_rows.c',
  'late_blame.c',
  'name_rows.c',
  'seen_calls.c',
  'symbol_rows.c',
  'symbolize.c',
  'touched_data.c',
  'type_naming.c',
)
