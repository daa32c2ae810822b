executable('bench-generate', 'generate.c', dependencies: generator, build_by_default: check.found())
executable('bench-floor', 'floor.c', dependencies: core, build_by_default: check.found())
