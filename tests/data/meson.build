test_programs += executable('generate-examples', 'generate/main.c', 'generate/program.c',
  dependencies: generator, build_by_default: check.found(),
)
suites += {'data': files('examples.c')}
