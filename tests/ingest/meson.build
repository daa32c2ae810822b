suites += {'ingest': files(
  'accesses.c',
  'branches.c',
  'container.c',
  'damage.c',
  'events.c',
  'ibs.c',
  'map_tree.c',
  'processes.c',
  'real_perf.c',
  'stacks.c',
  'time_order.c',
)}
