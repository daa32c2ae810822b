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
/* NULL if there is none of this name. */
const struct report *find_report(const char *name);

#define KEYS_HELP                                                                                            \
    "Keys are columns of the views: symbol, line, file, dso, dso_offset, comm, pid, tid, cpu, cpu_node, "    \
    "mode, event, time; "                                                                                    \
    "and for memory level, remote, snoop, tlb, data_symbol, data_member, data_mapping, cache_line, "         \
    "page_addr and more.\n\n"
