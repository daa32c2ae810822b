# Any build can compile the targets, so that the linters see them. With -Dfuzz=true they are linked with libFuzzer.
fuzz_support = static_library('fuzz', 'confine.c', 'consumers.c', 'fuzz.c', dependencies: core, build_by_default: false)

foreach target : ['allocation_log', 'container', 'features', 'framing', 'go_table', 'ibs', 'import',
                  'instructions', 'jitdump', 'linked_files', 'options', 'sample', 'symbol_list', 'tracepoints']
  if get_option('fuzz')
    executable(target, target + '.c', dependencies: core, link_with: fuzz_support,
      c_args: '-fsanitize=fuzzer-no-link', build_by_default: false,
      link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=open_regular_file,--wrap=read_whole_file'],
    )
  else
    static_library('fuzz-' + target, target + '.c', dependencies: core, build_by_default: false)
  endif
endforeach
