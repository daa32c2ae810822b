/* Reads a recording's records and writes all its rows but its own. */
#pragma once

#include "base/limits.h"
#include "perfdata/reader.h"
#include "store/transaction.h"
#include "store/writer.h"
#include "symbols/preloader.h"

struct pipeline_setup {
    struct reader *reader;
    struct writer *writer;
    const struct monitor *monitor;
    const struct symbol_options *symbols;
    struct preloader *preloader; /* may be NULL */
    const struct transaction *transaction;
    bool stitch_lbr;
    struct size_limits limits;
    const char *allocations;
};

struct sample_totals {
    uint32_t count;
    bool has_times, has_accesses;
    uint64_t first_time, last_time;
    bool has_inferred;
};

MUST_USE struct error *pipeline_run(const struct pipeline_setup *setup, struct sample_totals *totals);
