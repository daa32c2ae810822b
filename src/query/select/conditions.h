/* What a question's filters ask of a sample, typed. filters.h turns that into a test of a batch's rows. */
#pragma once

#include "base/options.h"
#include "model/columns.h"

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

/* All zeros lets every sample pass. Text is borrowed. */
struct conditions {
    VEC(struct condition) on_keys;
    bool has_time;
    uint64_t start, end;               /* nanoseconds from the first sample */
    const char *frame, *without_frame; /* lists of functions or binaries, anywhere on the stack */
    const char *search;                /* a part of a function's name, anywhere on the stack */
    struct strings call_path;          /* functions, from the root */
    const char *where;
    /* A selection sets these in its own copy. */
    enum view where_view;
    struct line_set *lines; /* if set, the data must lie in one of these */
};

/* The member of each is the whole struct conditions. The first is for an option that is named after a key. */
option_reader read_key_option, read_filter, read_exact_filter, read_time_range;

/* Adds one more on an integer key. */
void conditions_add_number(struct conditions *conditions, const char *key, uint64_t number);
/* The same for one text. */
void conditions_add_text(struct conditions *conditions, const char *key, const char *text);
/* Whether any is on whole samples; those of a report on branches may be on single ones. */
bool conditions_filter_samples(const struct conditions *conditions);
/* Overwrites `copy`. */
void conditions_copy(struct conditions *copy, const struct conditions *original);
void conditions_free(struct conditions *conditions);
