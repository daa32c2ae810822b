/* The file into which `dwz` moves the DWARF that several binaries share. Without it, inlined functions and
 * types have no names. */
#pragma once

#include "symbols/finder.h"

struct supplement_link {
    const char *path; /* NULL: the file has no link. It may be relative, and lasts as long as the file */
    struct build_id id;
};

struct supplement_link supplement_link_of(const struct elf_file *file);
/* Gives `described` its supplement. Fails if it needs one, and that is not found. */
bool find_supplement(const struct finder *finder, struct elf_file *described, const char *recorded_path);
/* The link of `dwz --dwarf-5`. libdw 0.188 follows its references into the wrong file, and so to wrong names.
 */
bool has_standard_link(const struct elf_file *file);
