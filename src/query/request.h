/* What a user asks of a report or an export. Text is as typed, and NULL where not given. */
#pragma once

#include "model/rows.h"
#include "store/database.h"

struct filters {
    const char *recording; /* a name, an id or "all"; NULL is the newest */
    const char *event, *pid, *tid, *comm, *cpu, *dso, *symbol, *time, *where, *level, *op;
    bool exact, remote;
};

struct request {
    struct database *database;
    const struct monitor *monitor; /* takes the notes that explain a result */
    struct filters filters;
    const char *by, *weight, *bucket;
    size_t limit; /* 0: all rows */
    const char *const *operands;
    size_t operand_count;

    /* Of single reports. */
    bool histogram, fetch, inverted, inlines, blame, relative;
    const char *line, *callers, *callees, *min_share, *fail_above;
};
