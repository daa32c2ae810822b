/*
 * The filters of a request, from the words that a user typed to a test of a batch's rows.
 *
 * A filter on a looked-up column is tried once for each id, and becomes a table of the ids that pass. --where
 * stays on SQLite, which yields the set of samples that meet it.
 */
#pragma once

#include "query/places.h"
#include "query/request.h"

struct number_range {
    uint64_t first, last;
};

/* A key's value must be one of a list. */
struct condition {
    const struct column_info *key;
    const char *values;               /* for text: patterns, with commas between them */
    bool is_literal;                  /* `values` is one text, and no pattern */
    bool takes_null;                  /* and nothing else */
    VEC(struct number_range) numbers; /* for integers */
};

/* All zeros lets every sample pass. */
struct conditions {
    VEC(struct condition) on_keys;
    bool has_time;
    uint64_t start, end;               /* nanoseconds from the first sample */
    const char *frame, *without_frame; /* lists of functions or binaries, anywhere on the stack */
    struct strings call_path;
    const char *where;
    enum view where_view;
    struct line_set *lines; /* if set, the data must lie in one of these */
};

/* Refuses what is malformed. --where is a condition on the first of `views` that has its columns; they end
 * with 0. */
MUST_USE struct error *conditions_parse(struct conditions *conditions, const struct request *request,
                                        const enum view *views);
/* Adds one more on an integer key. */
void conditions_add_number(struct conditions *conditions, const char *key, uint64_t number);
/* The same for one text, which outlives the conditions. */
void conditions_add_text(struct conditions *conditions, const char *key, const char *text);
/* Whether any is on whole samples; those of a report on branches may be on single ones. */
bool conditions_filter_samples(const struct conditions *conditions);
void conditions_free(struct conditions *conditions);

/* A flag for each id; ids beyond it have none. */
struct id_set {
    bool *items;
    size_t count, capacity;
};

static inline bool id_set_has(const struct id_set *set, uint64_t id)
{
    return id < set->count && set->items[id];
}

/* Fills `passing` with the ids of a field that meet all conditions on it. It stays empty if there is none. */
MUST_USE struct error *find_passing_ids(const struct conditions *conditions, struct dataset *dataset,
                                        size_t field, struct id_set *passing);
/* Adds the code of the functions that have one of these names as an alias. It needs the aliases loaded. */
void mark_aliased_code(const struct tables *tables, const char *names, struct id_set *code);

/* Conditions made ready for one recording's batches. All zeros lets every row pass. */
struct row_filter {
    const struct tables *tables;
    const struct conditions *conditions;
    uint64_t fields;                      /* that it reads */
    struct id_set passing[STORED_FIELDS]; /* empty: any id */
    const struct sample_set *meeting;
};

/* Conditions on code and --where are left out if they are on single branches. */
MUST_USE struct error *row_filter_prepare(struct row_filter *filter, const struct conditions *conditions,
                                          struct dataset *dataset);
/* Whether a batch whose times lie within the bounds can have a row that passes. */
bool row_filter_takes_times(const struct row_filter *filter, const uint64_t bounds[2]);
/* Narrows the batch's selection, which then lies in `rows`. `values` is room for a vector. */
void row_filter_apply(const struct row_filter *filter, struct batch *batch, uint32_t *rows, uint64_t *values);
/* Whether two filters of one recording are sure to let the same rows pass. */
bool row_filters_agree(const struct row_filter *a, const struct row_filter *b);
void row_filter_free(struct row_filter *filter);

/* Narrows the selection to the rows for which `test` holds. `into` may be the batch's own rows. */
#define batch_keep(row, batch, into, test)                                                                   \
    do {                                                                                                     \
        size_t kept_ = 0;                                                                                    \
        batch_each (row, batch) {                                                                            \
            (into)[kept_] = (uint32_t)(row);                                                                 \
            kept_ += (test);                                                                                 \
        }                                                                                                    \
        (batch)->rows = (into);                                                                              \
        (batch)->count = kept_;                                                                              \
    } while (0)
