/* The named arrays of rows that the json export holds, and that the html export shows. */
#pragma once

#include "export/page/kept_rows.h"
#include "query/timeline.h"

/* Raised when a field goes or changes its meaning; see schemas/json/export-json.json. */
enum { DOCUMENT_VERSION = 1 };

struct document_array {
    const char *name;
    const char *command; /* the report that gives the same rows, if one does */
    struct kept_rows rows;
};

/* All zeros is empty. */
struct document {
    VEC(struct document_array *) arrays; /* all of them, also those that do not apply */
    bool has_samples, has_latencies;
};

#define AUTO_DOCUMENT CLEANUP(document_free) struct document

/* The request's `limit` caps the arrays that rank their rows. */
MUST_USE struct error *document_build(struct document *document, const struct request *request,
                                      bool with_call_tree);
void document_free(struct document *document);

typedef void (*value_writer)(struct text *text, struct value value, enum column_style style);

/* Adds the opening brace and all members as JSON, so that the caller can add more and then close it. */
void document_add_members(struct text *json, const struct document *document, value_writer add_value);
