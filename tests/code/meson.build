suites += {'code': files(
  '../query/report_rows.c',
  '../symbols/workshop.c',
  'advice.c',
  'blame.c',
'damage.c',
  'fields.c',
  'fixes.c',
  'identity.c',
  'inferred.c',
'layout.c',
  'probes.c',
  'scores.c',
)}
