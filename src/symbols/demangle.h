/* Turns the names that compilers give to the linker back into those that people wrote. */
#pragma once

/* A C++, Rust or D name as perf shows it, without parameters; any other as it is. The caller frees it. */
char *demangle(const char *name);
