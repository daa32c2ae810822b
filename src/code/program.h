/* An x86-64 binary as its own code sees it: the bytes at an address, and the variables that code refers to.
 */
#pragma once

#include "code/anchors.h"
#include "code/architecture.h"
#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

/* The caller sets the first four, and the rest starts as zeros. */
struct program {
    struct types *types;
    const struct elf_file *file;
    const struct symbol_table *variables, *functions;
    uint64_t thread_block_size; /* its thread-local variables end where the register fs points */
    bool has_cpu_variables;     /* it is the kernel, whose like of those lie from address 0 on */
    struct interner slots;
    bool declares_externs; /* see struct dialect; so far, all units that were followed do */
};

/* What the dynamic linker puts into a slot of the global offset table. */
enum slot_kind {
    SLOT_NONE,
    SLOT_ADDRESS,       /* of a variable or a function of this binary */
    SLOT_THREAD_OFFSET, /* of a thread-local variable; `value` counts from the block's start */
    SLOT_THREAD_INDEX,  /* the argument of __tls_get_addr(), for the same */
};

struct linked_slot {
    uint64_t address, value;
    enum slot_kind kind;
};

/* Call it before anything below. */
void program_read(struct program *program);
struct linked_slot slot_at(const struct program *program, uint64_t address);

/*
 * Whether a linker or a compiler found several functions to have the same code, and kept this one for all.
 * Its DWARF then tells the types of only one of them. Mere aliases, as `cfree` is of `free`, do not count.
 */
bool is_merged_function(struct program *program, uint64_t address);
/* The function at an address, unless it is merged. */
bool find_sole_function(struct program *program, uint64_t address, Dwarf_Die *function);

struct object {
    struct type *type; /* NULL: unknown */
    uint64_t start;
    uint32_t anchor;
};

/* The variable that holds an address, or an offset in the thread-local block. */
struct object static_object_at(struct program *program, uint64_t address);
struct object thread_object_at(struct program *program, uint64_t offset);
/* Whether the word there is how far some CPU's own variables lie from address 0. */
bool holds_cpu_offset(const struct program *program, uint64_t address);
void program_free(struct program *program);
