/* The table of reports. A report is one file, and one line in reports.c. */
#pragma once

#include "query/request.h"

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
    struct error *(*run)(const struct request *request, struct row_sink *sink);
};

/* NULL past the last. */
const struct report *report_at(size_t index);
