suites += {'annotate': files(
  '../code/probes.c',
  '../query/report_rows.c',
  '../symbols/workshop.c',
  'against_tools.c',
  'listing.c',
  'loops.c',
  'own.c',
)}
