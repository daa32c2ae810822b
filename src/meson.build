foreach folder : ['base', 'decode', 'perfdata', 'model', 'symbols', 'code', 'store', 'symbolize', 'ingest', 'query', 'diagnose', 'export', 'server', 'cli', 'track']
  subdir(folder)
endforeach

# Everything but main(), so that tests and fuzzers link the same code.
headers = include_directories('.')
core_library = static_library('perfdb', sources, include_directories: headers, dependencies: libraries)
core = declare_dependency(link_with: core_library, include_directories: headers, dependencies: libraries)
