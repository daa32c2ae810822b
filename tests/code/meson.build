suites += {'code': files(
  '../query/report_rows.c',
  '../symbols/workshop.c',
  'advice.c',
  'damage.c',
  'fields.c',
  'fixes.c',
  'identity.c',
  'layout.c',
  'probes.c',
  'scores.c',
)}
