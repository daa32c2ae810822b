/* A sink that writes rows as one named JSON array of a document, as they come. */
#pragma once

#include "export/output.h"
#include "model/rows.h"

typedef void (*value_writer)(struct text *text, struct value value, enum column_style style);

/* The caller sets `output` and `add_value`, and the rest starts as zeros. */
struct array_writer {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    struct output *output;
    value_writer add_value;
    size_t bytes; /* of all arrays so far */
    /* Of the array at hand. All results sent to it have the same columns. */
    size_t rows, most_rows; /* later rows are counted but not written; 0: all are */
    const struct column *columns;
    size_t column_count;
    struct text styles; /* a JSON object's members: each column's style */
    struct text line;
};

/* The word by which the page's script knows how to show a column. */
const char *page_style_name(enum column_style style);

void array_begin(struct array_writer *writer, const char *name, size_t most_rows);
void array_end(struct array_writer *writer);
void array_writer_free(struct array_writer *writer);
