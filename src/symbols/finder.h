/* Finds a recording's binaries on this machine. No name is better than a wrong one, so a look-alike is
 * refused. */
#pragma once

#include "base/memory.h"
#include "symbols/identity.h"

struct symbol_options {
    const char *symfs, *kallsyms, *vmlinux;
    VEC(const char *) binary_folders;
    bool no_source, debuginfod;
};
