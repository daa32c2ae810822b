/* Adds one recording to a database, whole or not at all. */
#pragma once

#include "base/limits.h"
#include "base/monitor.h"
#include "store/transaction.h"
#include "symbols/finder.h"

struct import_options {
    const char *database_path;
    /* NULL: the import has its own. Otherwise it is open, and the caller commits or undoes it. */
    struct transaction *transaction;
    const char *name; /* NULL: the file's */
    bool force;       /* replace the recording that has the same content */
    bool strict;      /* refuse a damaged file */
    bool stitch_lbr;
    const char *const *labels; /* each is KEY=VALUE; a recording that is there already gets them too */
    size_t label_count;
    const char *allocations; /* the folder of the logs of `perfdb track`; NULL: where they were written */
    const struct symbol_options *symbols;
    const struct monitor *monitor;
    struct size_limits limits;
};

struct import_result {
    uint32_t recording_id;
    bool already_there; /* nothing was changed, unless it was labelled */
    bool was_labelled;
    bool replaced;
};

/* `path` is a file, a `--threads` directory, or "-" for standard input. */
MUST_USE struct error *import_recording(const char *path, const struct import_options *options,
                                        struct import_result *result);
