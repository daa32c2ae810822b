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
    bool has_latencies;
    bool is_large;    /* it has so many stacks or branches that reports on them should take turns */
    unsigned weights; /* how many of enum weight, from its first, can apply */
    uint64_t bucket;  /* of time, in nanoseconds; 0: the samples have none */
};

/*
 * The request's `limit` caps the arrays that rank their rows. A page has a cap on its other lists too, and
 * lacks those that have a weight; see weighed.h. Call document_destroy() whatever the result.
 */
MUST_USE struct error *document_plan(const struct request *request, bool for_page,
                                     struct document **document);
/* Writes the opening brace and all members, so that the caller can add more and then close it. */
MUST_USE struct error *document_write(struct document *document, struct array_writer *writer);
struct document_contents document_contents(const struct document *document);
void document_destroy(struct document **document);
