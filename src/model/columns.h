/*
 * The registry of columns. Each column of a public view is declared once: its name, type, unit and meaning,
 * and how it derives from what is stored. Keys, filters, the SQL views, the Parquet export,
 * `perfdb columns` and docs/schema.md all come from here.
 *
 * A column's value is a word: an integer, a text's word (model/texts.h), or UNKNOWN for NULL. It derives from
 * a batch in one of three ways:
 *
 *     stored      it is a field, or some bits of one                            latency, dc_miss
 *     looked up   a field is an id, and the value depends on that row alone     tid, symbol, level
 *     computed    a function of any fields                                      cache_line, data_member
 *
 * The engine works out a looked-up column once for each id, and not for each sample, so prefer that way.
 * In a view of samples, the SQL of a stored column or of a row's member follows from its declaration; any
 * other has its SQL beside its C, and a test holds the two to each other. sample_columns.c and data_columns.c
 * declare the columns of samples, and views.c the rest.
 */
#pragma once

#include "model/batch.h"
#include "model/rows.h"
#include "model/tables.h"

enum column_type { COLUMN_INTEGER, COLUMN_TEXT, COLUMN_REAL /* its word has the bits of a double */ };

/* How a key differs from the column of its name. */
enum key_kind {
    KEY_PLAIN,
    KEY_BLOCK,   /* an address, which two processes share only in a shared mapping */
    KEY_TIME,    /* the start of a bucket of time */
    KEY_SECONDS, /* the same, from the first sample */
};

/* Where a member lies in the struct of a table's rows. */
struct member_place {
    uint16_t offset, size; /* size 0: none */
};

struct column_info {
    const char *name;
    enum column_type type;
    const char *unit; /* may be NULL */
    const char *meaning;

    /* How it derives. With no `fields`, only SQL computes it. */
    uint64_t fields, tables; /* what it needs read and loaded; a stored or looked-up one has one field */
    enum table table; /* for a looked-up one: what its field refers to. Then one of the next two is set */
    struct member_place member;
    uint64_t (*look_up)(const struct tables *tables, uint64_t id);
    /* Sets values[row] for each selected row. It may run on any thread. */
    void (*compute)(const struct tables *tables, const struct batch *batch, uint64_t *values);
    uint8_t shift, width; /* of a stored one's bits; width 0 is all */
    uint16_t valid;       /* unless 0, it is NULL where `ibs_valid` lacks this bit */
    bool zero_is_null;
    const char *sql; /* over its view's source in store/sql/views.sql.in; NULL: derived, or the source's
                        column of its name */

    /* As a key of reports. */
    enum key_kind key_kind;
    enum column_style style;
    const char *aliases;   /* with spaces between them */
    const char *needs;     /* a key without which this one means nothing, and which is added before it */
    const char *companion; /* a key that is shown beside it */
    const char *choices;   /* all values that it can have, with spaces between them */
    const char *advice;    /* how to get a value, for a recording in which no sample has one */
};

/* In the order of the docs. */
enum view {
    VIEW_RECORDINGS,
    VIEW_LABELS,
    VIEW_EVENTS,
    VIEW_PROCESSES,
    VIEW_MAPPINGS,
    VIEW_BINARIES,
    VIEW_SAMPLES,
    VIEW_MEM_SAMPLES,
    VIEW_INFERRED_ACCESSES,
    VIEW_IBS_OP_SAMPLES,
    VIEW_IBS_FETCH_SAMPLES,
    VIEW_TRACE_SAMPLES,
    VIEW_SWITCHES,
    VIEW_STACKS,
    VIEW_STACK_FRAMES,
    VIEW_SAMPLE_FRAMES,
    VIEW_BRANCHES,
    VIEW_BRANCH_EDGES,
    VIEW_TYPE_FIELDS,
    VIEW_ALLOCATIONS,
    VIEW_ALLOC_SITES,
    VIEW_DIAGNOSTICS,
    VIEW_COUNT,
};

const char *view_name(enum view view);
/* In the view's order; NULL past the last. */
const struct column_info *view_column(enum view view, size_t index);
/* NULL if the view has none of this name. */
const struct column_info *find_column(enum view view, const char *name);

/*
 * The keys of reports are the columns of the views of samples, and a few of their own. Where two views
 * have a column of one name, that of `preferred` is taken. Returns NULL if there is none.
 */
const struct column_info *find_key(struct span name, enum view preferred);
/* A key of code as it reads where the blamed instruction stands for the sample's own. */
const struct column_info *key_of_blamed_code(const struct column_info *key);
/* Each name once; NULL past the last. */
const struct column_info *key_at(size_t index);
/* Whether only memory samples have a value for it. */
bool key_is_about_memory(const struct column_info *key);

static inline size_t field_of_column(const struct column_info *column)
{
    return (size_t)__builtin_ctzll(column->fields);
}

static inline uint64_t fields_for_column(const struct column_info *column)
{
    return column->fields | (column->valid ? NEEDS(ibs_valid) : 0);
}

static inline bool is_looked_up(const struct column_info *column)
{
    return column->member.size || column->look_up;
}

/* A looked-up column's value. It may add a text, so no scan may be running. */
uint64_t look_up_column(const struct column_info *column, const struct tables *tables, uint64_t id);
/* Sets values[row] for each selected row of a stored or computed column. */
void derive_column(const struct column_info *column, const struct tables *tables, const struct batch *batch,
                   uint64_t *values);
