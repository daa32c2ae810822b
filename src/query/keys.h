/* The keys by which reports group. A new key that SQL can look up is one line in keys.c. */
#pragma once

#include "model/rows.h"

/* Where a key's value comes from: a row that the sample points to, or the sample itself. */
enum key_source {
    FROM_CONTEXT,
    FROM_CODE,
    FROM_STACK,
    FROM_ACCESS,
    FROM_AREA,
    LAST_LOOKED_UP = FROM_AREA,
    FROM_VARIABLE,
    FROM_VARIABLE_OFFSET,
    FROM_MEMBER,
    FROM_ADDRESS,
    FROM_CACHE_LINE,
    FROM_PAGE,
    FROM_LINE_OFFSET,
    FROM_TIME,
    FROM_SECONDS,
};

struct key {
    const char *name;
    const char *aliases;
    enum key_source source;
    enum column_style style;
    const char *sql;       /* for a looked-up key; see scan_table() */
    const char *needs;     /* a key without which this one means nothing, and which is added before it */
    const char *companion; /* a key that is shown beside it where a whole group agrees on it */
};

/* NULL if there is none of this name. */
const struct key *find_key(struct span name);
/* Whether only memory samples have a value for it. */
bool key_is_about_memory(const struct key *key);
void add_key_names(struct text *names);
