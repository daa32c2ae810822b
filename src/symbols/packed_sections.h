/*
 * Unpacks a file's compressed DWARF, which is most of the time that a large one takes. libelf would do it
 * with zlib, one section after the other, and also those that nothing here reads.
 */
#pragma once

#include "symbols/elf_file.h"

/* libelf gives out the unpacked bytes from then on. A section that is damaged stays as it is. */
void unpack_debug_sections(struct elf_file *file);
