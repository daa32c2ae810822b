plain_memory = get_option('b_sanitize') in ['none', 'undefined']

if check.found()
  # It is loaded into the program under test, so it must need no run-time library of its own.
  inject = shared_module('inject', 'inject.c',
    name_prefix: '', c_args: plain_memory ? ['-DINJECT_INTO_MALLOC'] : [],
    override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  )
  test_programs += inject
  # Too slow for every change. .ci/checks runs it.
  executable('test-scale', 'bad_luck.c', 'scale.c', dependencies: harness, build_by_default: false)
endif

suites += {'faults': files(
  'bad_luck.c',
  'binaries.c',
  'concurrency.c',
  'cuts.c',
  'databases.c',
  'interruptions.c',
  'limits.c',
  'memory.c',
  'migration.c',
  'outputs.c',
  'privacy.c',
)}
