/* Keeps an export from replacing a file that cannot be made again. */
#pragma once

#include "base/error.h"

/* A usage error if `-o path` would do such harm. `path` may be NULL or "-", for standard output. */
MUST_USE struct error *check_overwrite(const char *path, const char *database);
