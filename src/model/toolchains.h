/* Tells the user's own source from what came with a compiler, a system or a package manager. */
#pragma once

#include <stdbool.h>

/* NULL is allowed. */
bool is_toolchain_file(const char *file);
