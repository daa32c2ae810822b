/* The output formats for rows. */
#pragma once

#include "base/json.h"
#include "export/output.h"
#include "model/rows.h"

struct terminal {
    size_t width; /* 0: no limit */
    bool colour, unicode;
    bool whole_text; /* with no limit to the width, even the longest name stays whole */
};

struct row_writer {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    struct output *output;
    const struct column *columns;
    size_t column_count;
    uint64_t results, rows; /* so far, in all */
    struct text line;
    void (*close)(struct row_writer *writer, bool complete); /* may be NULL */
};

/* `format` is table, markdown, json, jsonl or csv; NULL is table. */
MUST_USE struct error *row_writer_create(const char *format, struct output *output, struct terminal terminal,
                                         struct row_writer **writer);
/* If `complete`, ends the document as its format asks. NULL is allowed. */
void row_writer_destroy(struct row_writer *writer, bool complete);

/* One top-level array of flat objects, however many results there are. */
struct row_writer *json_writer_create(struct output *output, bool one_object_per_line);
struct row_writer *csv_writer_create(struct output *output);
struct row_writer *markdown_writer_create(struct output *output);
struct row_writer *table_writer_create(struct output *output, struct terminal terminal);

/* A number or a blob in its exact form: "0x…" for an address, and hexadecimal for a blob. */
void text_add_exact(struct text *text, struct value value, enum column_style style);

void text_add_json_value(struct text *text, struct value value, enum column_style style);
