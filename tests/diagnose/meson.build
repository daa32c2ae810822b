suites += {'diagnose': files(
  '../code/probes.c',
  '../query/report_rows.c',
  '../symbols/workshop.c',
  'closing_the_loop.c',
  'counters.c',
  'patients.c',
  'patterns.c',
  'recorded.c',
  'walks.c',
  'working_set.c',
)}
