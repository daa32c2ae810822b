executable('bench-generate', 'generate.c', dependencies: generator, build_by_default: check.found())
