/*
 * What a recording's mappings hold. Each mapped thing is an object; one in which a sample's code or
 * data lies becomes a binary too.
 */
#pragma once

#include "base/string_pool.h"
#include "decode/features.h"
#include "store/writer.h"
#include "symbols/identity.h"

struct object_key {
    uint64_t device, inode;
    struct build_id build_id;
    uint32_t path;
    uint8_t kind, has_inode, shared, writable;
    uint64_t load_address;
    int32_t pid, parent_pid; /* see struct binary_identity */
};

struct object {
    struct object_key key;
    uint64_t inode_generation, load_size, code_offset;
    uint32_t reference_symbol;
    uint32_t binary;         /* 0 until asked for */
    uint32_t data_name;      /* as in the data_mapping column */
    bool is_anonymous;       /* or as good as that: code can be copied into it */
    bool was_opened, is_elf; /* see object_is_elf() in placement.c */
};

struct binary {
    struct object_key key; /* less what need not match */
    struct binary_identity identity;
    uint64_t samples;
};

/* All zeros but `features` is empty. */
struct binaries {
    const struct features *features;
    struct string_pool paths;
    struct interner objects, binaries, build_ids;
    size_t indexed_build_ids;
};

/* `is_program`: it is the first code of its process. */
uint32_t object_of_user_mmap(struct binaries *binaries, const struct mmap_record *mmap, bool is_program);
uint32_t object_of_kernel_mmap(struct binaries *binaries, const struct mmap_record *mmap);
uint32_t object_of_ksymbol(struct binaries *binaries, struct span name);
/* `created` is the time in its header. */
uint32_t object_of_jitdump(struct binaries *binaries, struct span path, uint64_t created);
/* One that is like `object` in all but its key. */
uint32_t object_variant(struct binaries *binaries, uint32_t object, const struct object_key *key);
/* Results move when another is added. */
struct object *object_at(const struct binaries *binaries, uint32_t object);
const char *object_path(const struct binaries *binaries, uint32_t object);
bool object_has_build_id(struct binaries *binaries, uint32_t object);

uint32_t binary_of_object(struct binaries *binaries, uint32_t object);
struct binary *binary_at(const struct binaries *binaries, uint32_t binary);
void binaries_write(struct binaries *binaries, struct writer *writer);
void binaries_free(struct binaries *binaries);
