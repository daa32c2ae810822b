sources += files(
  'attr.c',
  'branch.c',
  'cpu.c',
  'data_src.c',
  'event_kind.c',
  'features.c',
  'ibs.c',
  'records.c',
  'sample.c',
  'trace_fields.c',
  'tracing_data.c',
)
