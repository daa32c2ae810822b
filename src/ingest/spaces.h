/* Address spaces over time: each process's, and the kernel's. */
#pragma once

#include "ingest/binaries.h"
#include "ingest/map_tree.h"

/* All zeros is an empty space. */
struct space {
    uint32_t process_id; /* 0: the kernel */
    uint32_t stamp;      /* two spaces with the same stamp have the same mappings */
    struct map_tree *mappings;
    struct map_tree *code; /* only the executable mappings of files */
};

struct spaces {
    struct writer *writer;
    struct binaries *binaries;
    struct space kernel;  /* modules and BPF programs */
    struct mapping image; /* the kernel itself, which old recordings stretch over the modules */
    uint32_t mapping_count, stamp_count;
};

void spaces_map_user(struct spaces *spaces, struct space *space, const struct mmap_record *mmap,
                     uint64_t time);
void spaces_map_kernel(struct spaces *spaces, const struct mmap_record *mmap, uint64_t time);
void spaces_apply_ksymbol(struct spaces *spaces, const struct ksymbol_record *ksymbol, uint64_t time);
/* Kernel code is the kernel's even if the recording has no mapping for it. */
struct mapping *spaces_find_kernel(struct spaces *spaces, uint64_t address);
void space_inherit(struct space *child, const struct space *parent);
void space_release(struct space *space);
