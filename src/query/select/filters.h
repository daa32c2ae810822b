/*
 * Tests the rows of a batch against a question's conditions.
 *
 * A filter on a looked-up column is tried once for each id, and becomes a table of the ids that pass. --where
 * stays on SQLite, which yields the set of samples that meet it.
 */
#pragma once

#include "query/question.h"
#include "query/select/places.h"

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
