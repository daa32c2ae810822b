# The walk-through's program gives the random recordings real source lines, and an inlined function.
test_programs += executable('counters', '../../docs/examples/counters.c',
  c_args: ['-g', '-O2'], dependencies: dependency('threads'), override_options: ['b_sanitize=none'],
  build_by_default: check.found(),
)
test_programs += executable('generate-counters', 'generate_counters.c',
  dependencies: generator, build_by_default: check.found(),
)
suites += {'query': files(
  'against_perf.c', 'branches.c', 'diff.c', 'events.c', 'mem.c', 'options.c', 'percentile.c', 'precision.c',
  'report_rows.c', 'scenes.c', 'sharing.c', 'stacks.c', 'tables.c', 'top.c',
)}
