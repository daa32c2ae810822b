/* The table of exports. An export is one file, and one line in exports.c. */
#pragma once

#include "export/output.h"
#include "query/reports.h"

struct export_format {
    struct manual manual; /* beyond -o, the filters and --weight, which all take */
    /* One of the two is set. */
    struct error *(*write_file)(const struct request *request, struct output *output);
    struct error *(*write_folder)(const struct request *request, const char *path);
    const char *media_type; /* NULL: plain text */
    bool is_binary;         /* not for a terminal */
};

/* NULL past the last. */
const struct export_format *export_at(size_t index);
