fuzz_targets = ['container', 'features', 'framing', 'ibs', 'import', 'options', 'sample']

# Any build can compile the targets, so that the linters see them. Only fuzz/run's links them with libFuzzer.
fuzz_support = static_library('fuzz', 'consumers.c', 'fuzz.c', dependencies: core, build_by_default: false)
foreach target : fuzz_targets
  if get_option('fuzz')
    executable(target, target + '.c', dependencies: core, link_with: fuzz_support, link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz-' + target, target + '.c', dependencies: core, build_by_default: false)
  endif
endforeach
