/*
 * The table of exports. An export is a report whose sink writes JSON: it sends rows there, or else writes a
 * format of its own to the sink's output.
 */
#pragma once

#include "export/text/formats.h"
#include "query/reports.h"

struct export_format {
    struct report report;
    const char *media_type; /* NULL: plain text */
    bool is_rows;           /* so the sink ends the document */
    bool is_binary;         /* not for a terminal */
    bool is_folder;         /* its output has only a path */
};

/* The shared options that all exports of a file take. */
#define EXPORT_OPTIONS "output recording weight filters "

/* NULL past the last. */
const struct export_format *export_at(size_t index);

static inline struct output *output_of(struct row_sink *sink)
{
    return ((struct row_writer *)sink)->output;
}

extern const struct export_format html_export, json_export, flamegraph_export, heatmap_export, folded_export,
    speedscope_export, pprof_export, bolt_export, profgen_export, parquet_export;
