/*
 * A recording's tables in memory, and the names that follow from them.
 *
 * Most are arrays by id, whose item 0 is a row with nothing known; vec_at() gives that row for any id that is
 * out of range, as in a damaged database. The others are lists, in which several rows belong to one id; they
 * are sorted by that id and then by their second member. A table is empty until dataset_load() in
 * query/session.h has loaded it, and its text is in `texts`.
 */
#pragma once

#include "model/texts.h"

struct extents {
    struct extent_row *items;
    size_t count, capacity;
};

struct tables {
    const struct recording_row *recording;
    struct texts *texts;
    VEC(struct diagnostic_row) diagnostics;
    VEC(struct event_row) events;
    VEC(struct process_row) processes;
    VEC(struct mapping_row) mappings;
    VEC(struct binary_row) binaries;
    VEC(struct code_row) code;
    VEC(struct location_row) locations;
    VEC(struct frames_row) callers, stacks;
    VEC(struct context_row) contexts;
    VEC(struct access_row) accesses;
    VEC(struct area_row) areas;
    VEC(struct edge_row) edges;
    VEC(struct name_row) names;
    VEC(struct source_row) sources;
    VEC(struct type_row) types;
    VEC(struct target_row) targets;
    VEC(struct origin_row) origins;
    VEC(struct name_row) sites;
    VEC(struct block_kind_row) block_kinds;
    VEC(struct block_type_row) block_types;
    VEC(struct function_row) functions;
    /* Lists. */
    VEC(struct leaf_row) leaves;
    VEC(struct member_row) members;
    VEC(struct use_row) uses;
    VEC(struct unmapping_row) unmappings;
    VEC(struct inline_row) inlines;
    VEC(struct alias_row) aliases;
    struct extents variables, fields;
    struct id_map caller_of_stack; /* the code that called its leaf; loaded as CALLERS_OF_STACKS */
};

/* Goes with the bits of tables, though it is worked out and not stored. */
#define CALLERS_OF_STACKS TABLE_BIT(TABLE_COUNT)

/* Any of the arrays above. */
struct row_array {
    char *items;
    size_t count, capacity;
} __attribute__((may_alias));

/* NULL for a table that is too large to load, such as the samples. */
struct row_array *table_array(const struct tables *tables, enum table table);

/* As vec_at(), for any table by id. */
const void *table_row(const struct tables *tables, enum table table, uint64_t id);

/* Call it when the contexts are loaded. */
void find_last_names(struct tables *tables);

/* What the functions below need loaded. */
#define CODE_TABLES                                                                                          \
    (TABLE_BIT(TABLE_CODE) | TABLE_BIT(TABLE_BINARIES) | TABLE_BIT(TABLE_SOURCES) | TABLE_BIT(TABLE_NAMES))

static inline const char *name_at(const struct tables *tables, uint32_t name)
{
    return vec_at(&tables->names, name)->name;
}

static inline const struct binary_row *binary_of_code(const struct tables *tables, uint64_t code)
{
    return vec_at(&tables->binaries, vec_at(&tables->code, code)->binary);
}

/* The function's name or, where that is unknown, the binary and the offset. Returns a word. */
uint64_t code_label(const struct tables *tables, uint64_t code);
/* The code that stands for stray frames; 0 if the recording has none. */
uint32_t unknown_code_of(const struct tables *tables);
/* The functions inlined at some code are inlines[*first] and those after it, innermost first. Returns how
 * many. */
size_t inlines_of_code(const struct tables *tables, uint64_t code, size_t *first);
