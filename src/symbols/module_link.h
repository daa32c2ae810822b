/*
 * A kernel module is an object file, whose code and DWARF hold no addresses until it is linked. This links
 * our own copy in memory, so that all else can take it for a program.
 *
 * Its lasting code lies in order from MODULE_START, as the kernel lays it out from the module's start. The
 * rest is laid out in a way that differs between kernels, so it is put far off, where no sampled address can
 * match it.
 */
#pragma once

#include "symbols/elf_file.h"

/* Not 0, where DWARF has the code that a linker has discarded. */
enum { MODULE_START = 1 << 21 };

/* The file was opened for writing to a private copy. Only x86-64's relocations are applied. */
void link_module(struct elf_file *file);
