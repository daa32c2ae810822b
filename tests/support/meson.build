test_headers = include_directories('..')

# The writer of perf.data files needs no Check, so that benchmarks and fuzzers can use it too.
generator_library = static_library('generator',
  'hardware.c', 'packet.c', 'recording.c', 'recording_header.c', 'recording_records.c', 'recording_sample.c',
  include_directories: test_headers, dependencies: core, build_by_default: false,
)
generator = declare_dependency(link_with: generator_library, include_directories: test_headers, dependencies: core)

if check.found()
  harness_library = static_library('harness', 'harness.c', 'main.c', 'process.c',
    c_args: [
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ],
    dependencies: [generator, check], build_by_default: false,
  )
  harness = declare_dependency(link_with: harness_library, dependencies: [generator, check])
endif
