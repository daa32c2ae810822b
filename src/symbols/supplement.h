/* The file into which `dwz` moves the DWARF that several binaries share. Without it, inlined functions and
 * types have no names. */
#pragma once

#include "symbols/elf_file.h"

struct supplement_link {
    const char
        *path; /* NULL: the file needs no supplement. It may be relative, and lasts as long as the file */
    struct build_id id;
};

/* From .gnu_debugaltlink, or from DWARF 5's .debug_sup. */
struct supplement_link supplement_link_of(const struct elf_file *file);
bool is_supplement(const struct elf_file *file, const struct supplement_link *link);
