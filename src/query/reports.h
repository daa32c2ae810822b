/*
 * What a report is, and the table of them.
 *
 * A report runs in two steps, so that several can share a scan. `plan` selects the samples and adds its
 * consumers to the scan. `finish` comes after the scan, and sends the rows to a sink. Only runner.h calls
 * them.
 */
#pragma once

#include "query/commands.h"
#include "query/engine/scan.h"

/* How a command presents itself, and what it takes. */
struct manual {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *shared;          /* the names or groups of the shared options that it takes */
    const char *details;         /* ends with examples */
    struct option_table options; /* its own */
    size_t min_operands, max_operands;
    bool is_export;
};

/* The command's own option of this name, or else one of `shared` that it takes; or NULL. */
const struct option_info *manual_option(const struct manual *manual, const struct option_table *shared,
                                        const char *name);

struct report {
    struct manual manual;
    size_t table_rows; /* the default cap of a table; 0: none */
    size_t state_size; /* the state starts as zeros, and does not move */
    struct error *(*plan)(void *state, const struct question *question, struct scan *scan);
    struct error *(*finish)(void *state, const struct question *question, struct row_sink *sink);
    void (*release)(void *state); /* it and `plan` may be NULL */
    bool ranks_inlined;           /* --inline gives inlined functions rows of their own */
    bool compares_builds;         /* so it takes a function's clones for the function */
    bool runs_sql;                /* of the user's, which ends the session's transaction */
};

/* NULL past the last. */
const struct report *report_at(size_t index);
/* NULL if there is none of this name. */
const struct report *find_report(const char *name);
/* These two are not in the table, since they are about the database and not about samples. */
extern const struct report info_report, query_report;

#define KEYS_HELP                                                                                            \
    "A key is any column of the views of samples, such as symbol, line, dso, comm, tid, cpu, event, time, "  \
    "level or data_member; `perfdb columns keys` lists them all.\n\n"
