executable('bench-generate', 'generate.c', dependencies: generator, build_by_default: check.found())
executable('bench-generate-kernel', 'generate_kernel.c', dependencies: generator, build_by_default: false)
