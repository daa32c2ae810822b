suites += {'symbols': files(
  'against_tools.c',
  'aliases.c',
  'data.c',
  'deep_inlines.c',
  'finding.c',
  'functions.c',
  'generated_code.c',
  'kernel.c',
  'symbolize.c',
  'unwinding.c',
  'workshop.c',
)}
