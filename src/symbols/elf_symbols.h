/* Functions and variables from an ELF file. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol_list.h"

/* Adds those of .symtab, .dynsym and MiniDebugInfo. Returns whether more than the exported ones were there.
 */
bool add_elf_symbols(const struct elf_file *file, struct symbols *symbols);
/* Adds NAME@plt for each stub to a finished table, and finishes it again. */
void add_plt_symbols(const struct elf_file *file, struct symbol_table *functions);
bool elf_symbol_address(const struct elf_file *file, const char *name, uint64_t *address);
