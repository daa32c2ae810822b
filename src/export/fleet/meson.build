sources += files(
  'branch_plan.c',
  'field.c',
  'frame_plan.c',
  'lookup.c',
  'mapping_plan.c',
  'parquet_export.c',
  'partition.c',
  'plan.c',
  'sample_plans.c',
  'variable_namer.c',
  'view_reader.c',
)
