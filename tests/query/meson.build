# The walk-through's program gives the random recordings real source lines, and an inlined function.
# They sample it at fixed offsets, so it is built the same way whichever compiler builds perfdb.
test_programs += custom_target(
  input: '../../docs/examples/counters.c', output: 'counters', build_by_default: check.found(),
  command: [find_program('gcc', 'cc', 'clang'), '-g', '-O2', '-pthread', '-o', '@OUTPUT@', '@INPUT@'],
)
test_programs += executable('generate-from-trace', 'generate_from_trace.c',
  dependencies: generator, build_by_default: check.found(),
)
suites += {'query': files(
  '../code/probes.c',
  '../symbols/workshop.c',
  'against_perf.c', 'branches.c', 'diff.c', 'engine.c', 'events.c', 'exact_filters.c', 'mem.c', 'options.c',
  'percentile.c', 'precision.c', 'report_rows.c', 'scenes.c', 'sharing.c', 'stacks.c', 'tables.c', 'top.c',
  'frames.c', 'gate.c',
  'gate_rates.c', 'named_code.c', 'side_by_side.c', 'sql_words.c',
'arranging.c', 'served_sql.c', 'sql_reports.c',
  'tracepoints.c', 'runner.c', 'true_answers.c', 'waiting.c',
)}
