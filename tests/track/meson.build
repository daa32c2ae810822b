suites += {'track': files(
  '../query/report_rows.c',
  'blocks.c',
  'join.c',
  'log_writer.c',
  'reports.c',
  'tracking.c',
  'unchanged.c',
  'unseen.c',
)}
