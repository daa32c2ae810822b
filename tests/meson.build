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
subdir('faults')
subdir('ingest')
subdir('store')
subdir('server')
subdir('export')
subdir('query')
subdir('parquet')
subdir('symbols')
subdir('track')

if check.found()
  foreach name, suite_files : suites
    suite = executable('test-' + name, suite_files, dependencies: harness)
    test(name, suite, protocol: 'tap', depends: test_programs, timeout: 1200)
  endforeach
endif
