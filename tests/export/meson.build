# These need no Check, so that scripts/check-exports can build them by name.
make_recording = executable('make-recording', 'make_recording.c', 'process_maps.c', 'programs/shop.c',
  dependencies: generator, override_options: ['optimization=0', 'debug=true'], build_by_default: false,
)
trace_branches = executable('trace-branches', 'trace_branches.c', 'process_maps.c',
  dependencies: generator, build_by_default: false,
)
test_programs += [make_recording, trace_branches]

suites += {'export': files('branches.c', 'document.c', 'files.c', 'heatmap.c', 'pprof.c', 'stacks.c')}
