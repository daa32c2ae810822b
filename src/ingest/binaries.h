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
    uint8_t kind, has_inode, shared, unused;
    uint64_t load_address;
};

struct object {
    struct object_key key;
    uint64_t inode_generation, load_size, code_offset;
    uint32_t reference_symbol;
    uint32_t binary;    /* 0 until asked for */
    uint32_t data_name; /* as in the data_mapping column */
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

uint32_t object_of_user_mmap(struct binaries *binaries, const struct mmap_record *mmap);
uint32_t object_of_kernel_mmap(struct binaries *binaries, const struct mmap_record *mmap);
uint32_t object_of_ksymbol(struct binaries *binaries, struct span name);
/* Results move when another is added. */
struct object *object_at(const struct binaries *binaries, uint32_t object);
const char *object_path(const struct binaries *binaries, uint32_t object);

uint32_t binary_of_object(struct binaries *binaries, uint32_t object);
struct binary *binary_at(const struct binaries *binaries, uint32_t binary);
void binaries_write(struct binaries *binaries, struct writer *writer);
void binaries_free(struct binaries *binaries);
