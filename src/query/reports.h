/*
 * The table of reports. A report is one file in reports/, and one line in reports.c.
 *
 * A report runs in two steps, so that several can share a scan. `plan` checks the request, selects the
 * samples and adds its consumers to the scan. `finish` comes after the scan, and sends the rows to a sink.
 */
#pragma once

#include "query/scan.h"

/* How a command presents itself. */
struct manual {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *options; /* the names of those it takes; "filters" stands for them all */
    const char *details; /* ends with examples */
};

struct report {
    struct manual manual;
    size_t max_operands;
    size_t table_rows; /* the default cap of a table; 0: none */
    size_t state_size; /* the state starts as zeros, and does not move */
    struct error *(*plan)(void *state, const struct request *request, struct scan *scan);
    struct error *(*finish)(void *state, const struct request *request, struct row_sink *sink);
    void (*release)(void *state); /* it and `plan` may be NULL */
};

/* NULL past the last. */
const struct report *report_at(size_t index);
/* NULL if there is none of this name. */
const struct report *find_report(const char *name);

/* A report between its two steps. The caller sets the first two, and it must not move after that. */
struct report_run {
    const struct report *report;
    struct request request;
    void *state;
};

/* On failure the scan is as it was. Call report_release() whatever the result. */
MUST_USE struct error *report_plan(struct report_run *run, struct scan *scan);
MUST_USE struct error *report_finish(struct report_run *run, struct row_sink *sink);
void report_release(struct report_run *run);
/* All of the above, with a scan of its own. */
MUST_USE struct error *report_run(const struct report *report, const struct request *request,
                                  struct row_sink *sink);

#define KEYS_HELP                                                                                            \
    "A key is any column of the views of samples, such as symbol, line, dso, comm, tid, cpu, event, time, "  \
    "level or "                                                                                              \
    "data_member; `perfdb columns keys` lists them all.\n\n"
