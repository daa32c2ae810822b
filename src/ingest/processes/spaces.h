/*
 * Address spaces over time: each process's, and the kernel's.
 *
 * Records come in time order, so a space need only hold the mappings of the present. A new mapping cuts away
 * what it overlaps, a fork shares its parent's tree, and an exec starts an empty one.
 */
#pragma once

#include "ingest/processes/binaries.h"
#include "ingest/processes/map_tree.h"

/* All zeros is an empty space. */
struct space {
    uint32_t process_id; /* 0: the kernel */
    uint32_t stamp;      /* two spaces with the same stamp have the same mappings */
    struct map_tree *mappings;
    struct map_tree
        *code; /* only the executable mappings of files; and what anonymous memory may be a copy of */
    struct map_tree *compiled; /* the functions that a jitdump file has told of so far */
    uint32_t program;          /* the path of its first code; 0 until there is some */
    int32_t list_pid; /* whose perf-PID.map covers it: its own process's, or that of one it was forked from */
    bool has_own_list; /* it was forked, and has written a list since */
    bool has_generated_code;
};

struct spaces {
    struct writer *writer;
    struct binaries *binaries;
    struct space kernel;  /* modules and BPF programs */
    struct mapping image; /* the kernel itself, which old recordings stretch over the modules */
    uint32_t mapping_count, stamp_count;
};

/* `parent` is the space of the process that forked this one before the recording began, or NULL. */
void spaces_map_user(struct spaces *spaces, struct space *space, const struct space *parent,
                     const struct mmap_record *mmap, uint64_t time);
/*
 * The kernel records neither of these, so only a log of allocations tells them. They leave anonymous memory
 * alone unless it takes a file's place, since it is called the same wherever it lies.
 */
void spaces_unmap_files(struct spaces *spaces, struct space *space, uint64_t start, uint64_t size,
                        uint64_t time);
struct mapping_move {
    uint64_t from, to, size, time;
};
void spaces_move(struct spaces *spaces, struct space *space, struct mapping_move move);
/* Whether a file's data is mapped in the range. */
bool spaces_have_file(const struct spaces *spaces, const struct space *space, uint64_t start, uint64_t size);
/* Call when the same address may now mean other code. */
static inline void spaces_restamp(struct spaces *spaces, struct space *space)
{
    space->stamp = ++spaces->stamp_count;
}
/* Whether it is the program's own code, which unlike a library's is never unloaded. */
bool is_of_program(const struct spaces *spaces, const struct space *space, const struct mapping *mapping);
void spaces_map_kernel(struct spaces *spaces, const struct mmap_record *mmap, uint64_t time);
void spaces_apply_ksymbol(struct spaces *spaces, const struct ksymbol_record *ksymbol, uint64_t time);
/* Kernel code is the kernel's even if the recording has no mapping for it. */
struct mapping *spaces_find_kernel(struct spaces *spaces, uint64_t address);
void space_inherit(struct space *child, const struct space *parent);
void space_release(struct space *space);
