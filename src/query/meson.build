sources += files(
  'event_choice.c',
  'filters.c',
  'info.c',
  'percentile.c',
  'reports.c',
  'rows.c',
  'selection.c',
  'sql.c',
)
