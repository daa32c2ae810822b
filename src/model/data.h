/*
 * What a memory sample touched. A static variable is known by the address. Any other data is known by the
 * instruction, if that is blamed or the sample's IP is exact; or else by the type of its block.
 * schemas/views.sql says the same in SQL.
 */
#pragma once

#include "model/batch.h"
#include "model/tables.h"

/* What the functions below need loaded and read. */
#define VARIABLE_TABLES (TABLE_BIT(TABLE_AREAS) | TABLE_BIT(TABLE_VARIABLES))
#define DATA_TABLES                                                                                          \
    (VARIABLE_TABLES | TABLE_BIT(TABLE_FIELDS) | TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_TARGETS) |         \
     TABLE_BIT(TABLE_NAMES) | TABLE_BIT(TABLE_CODE) | TABLE_BIT(TABLE_BINARIES) |                            \
     TABLE_BIT(TABLE_CONTEXTS) | TABLE_BIT(TABLE_EVENTS) | TABLE_BIT(TABLE_LEAVES) |                         \
     TABLE_BIT(TABLE_BLOCK_KINDS) | TABLE_BIT(TABLE_BLOCK_TYPES) | TABLE_BIT(TABLE_ACCESSES))
#define BLOCK_TABLES (TABLE_BIT(TABLE_BLOCK_KINDS) | TABLE_BIT(TABLE_ORIGINS) | TABLE_BIT(TABLE_SITES))
#define DATA_FIELDS                                                                                          \
    (NEEDS(context) | NEEDS(code) | NEEDS(access) | NEEDS(area) | NEEDS(addr) | NEEDS_BLOCK(kind) |          \
     NEEDS_BLOCK(offset))

#define HOW_TO_TRACK                                                                                         \
    "Record a dynamically linked program with `perf mem record -k mono -- perfdb track -- COMMAND`."

/* The variable that holds an address, and the offset in it; or NULL. */
const struct extent_row *variable_at(const struct tables *tables, uint64_t area, uint64_t addr,
                                     uint64_t *offset);
/* A page fault has no flag for it, but its IP is exact. */
bool has_exact_ip(const struct event_row *event, const struct context_row *context);

/* Those of a sample's fields that tell its data. */
struct touch {
    uint64_t addr, block_offset;
    uint32_t context, code, access, area, block_kind;
};

static inline struct touch touch_of(const struct batch *batch, size_t row)
{
    return (struct touch){batch->fields[FIELD(addr)][row],
                          batch->fields[BLOCK_FIELD(offset)][row],
                          (uint32_t)batch->fields[FIELD(context)][row],
                          (uint32_t)batch->fields[FIELD_INSTRUCTION][row],
                          (uint32_t)batch->fields[FIELD(access)][row],
                          (uint32_t)batch->fields[FIELD(area)][row],
                          (uint32_t)batch->fields[BLOCK_FIELD(kind)][row]};
}

/* The instruction that made an access: the blamed one if it is inferred, or else the sample's. */
static inline uint32_t code_of_access(const struct tables *tables, uint64_t access, uint64_t sampled_code)
{
    return vec_at(&tables->accesses, access)->code ?: (uint32_t)sampled_code;
}

enum data_source { SOURCE_NONE, SOURCE_VARIABLE, SOURCE_INSTRUCTION, SOURCE_ALLOCATION };

struct datum {
    enum data_source source;
    const struct type_row *type; /* never NULL, but it may have no name */
    uint64_t type_offset;        /* or UNKNOWN */
    const char *problem;         /* with no source: why. It is NULL for what is no memory sample */
    const char *member;          /* unless it is known by a variable */
    enum target_naming naming;
    const struct extent_row *variable;
    uint64_t variable_offset;
};

/* These may run on any thread. */
struct datum datum_of(const struct tables *tables, struct touch touch);

/* That of an access's instruction, if that is known. Never NULL. */
const struct pattern_row *pattern_of_touch(const struct tables *tables, struct touch touch);
/* How many bytes the instruction reads or writes; 0 if that is unknown. */
uint64_t instruction_access_size(const struct tables *tables, struct touch touch);

/* The site that allocated blocks of a kind. It needs BLOCK_TABLES. */
static inline const char *site_of_kind(const struct tables *tables, uint64_t kind)
{
    return vec_at(&tables->sites, vec_at(&tables->block_kinds, kind)->origin)->name;
}

/* From an offset in a block to one in its type; UNKNOWN outside that. */
uint64_t offset_in_block_type(const struct tables *tables, const struct block_type_row *type,
                              uint64_t offset);
/* The only leaf at an offset of a type; or NULL. */
const struct leaf_row *leaf_at(const struct tables *tables, uint32_t type, uint64_t offset);

/* Spells the fields of variables, and remembers them. All zeros is ready. */
struct member_speller {
    struct interner spelled;
    bool rolls_up; /* every index is a star */
};

/* The word of the path to the field, such as `slots[731].count`. */
uint64_t member_word(struct member_speller *speller, const struct tables *tables, const struct datum *datum);
void member_speller_free(struct member_speller *speller);
