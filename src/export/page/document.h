/*
 * The named arrays of rows that the json export holds, and that the html export shows.
 *
 * All arrays are planned first, so that wrong usage fails before anything is written. Their reports then
 * share one scan, and each array is written and freed in turn.
 */
#pragma once

#include "export/page/array_writer.h"
#include "query/request.h"

/* Raised when a field goes or changes its meaning; see schemas/json/export-json.json. */
enum { DOCUMENT_VERSION = 1 };

struct document;

struct document_contents {
    bool has_samples, has_latencies;
};

/*
 * The request's `limit` caps the arrays that rank their rows. A page draws its call trees by itself, and has
 * a cap on its other lists too. Call document_destroy() whatever the result.
 */
MUST_USE struct error *document_plan(const struct request *request, bool for_page,
                                     struct document **document);
/* Writes the opening brace and all members, so that the caller can add more and then close it. */
MUST_USE struct error *document_write(struct document *document, struct array_writer *writer);
struct document_contents document_contents(const struct document *document);
void document_destroy(struct document **document);
