check = dependency('check', version: '>= 0.15', required: get_option('tests'))
subdir('support')

# Each folder adds `suites += {'FOLDER': files(...)}`, and to `test_programs` what its tests run.
suites = {}
test_programs = [perfdb, track_library]

subdir('annotate')
subdir('base')
subdir('cli')
subdir('code')
subdir('data')
subdir('decode')
subdir('diagnose')
subdir('faults')
subdir('ingest')
subdir('store')
subdir('server')
subdir('export')
subdir('query')
subdir('parquet')
subdir('symbols')
subdir('track')

# The longest go first, and in parts, so that no core waits at the end.
shards = {'query': 3, 'symbols': 3, 'faults': 3, 'ingest': 2, 'code': 2}

if check.found()
  foreach name, suite_files : suites
    suite = executable('test-' + name, suite_files, dependencies: harness)
    count = shards.get(name, 1)
    foreach shard : range(1, count + 1)
      test(count > 1 ? '@0@-@1@'.format(name, shard) : name, suite, env: {'SHARD': '@0@/@1@'.format(shard, count)},
        protocol: 'tap', depends: test_programs, timeout: 1200, priority: count,
      )
    endforeach
  endforeach
endif
