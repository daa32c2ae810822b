suites += {'decode': files(
  'data_src.c',
  'event_kind.c',
  'ibs.c',
)}
