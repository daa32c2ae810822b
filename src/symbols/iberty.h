/* libiberty has functions named like ours in base/memory.h, so its header stays behind this one. */
#pragma once

/* NULL unless `name` is a mangled C++, Rust or D name. The caller frees it. */
char *iberty_demangle(const char *name);
