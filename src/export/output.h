/* Where results go: standard output, or a file that is replaced only once it is complete. */
#pragma once

#include <stdio.h>

#include "base/text.h"

struct output {
    FILE *stream;
    char *name;       /* for messages */
    char *final_path; /* these two are NULL unless a file is being replaced */
    char *draft_path;
    const char *folder; /* of an export that writes one; nothing else is set then */
    bool is_terminal;
    int failure; /* the errno of the first write that failed */
};

/* NULL or "-" is standard output. A file is no more readable than `source` is. Call output_finish() whatever
 * the result. */
MUST_USE struct error *output_open(struct output *output, const char *path, const char *source);
/* A failed write is kept for output_check(). */
void output_write(struct output *output, const void *bytes, size_t size);
void output_text(struct output *output, const char *text);
PRINTF_LIKE(2) void output_format(struct output *output, const char *format, ...);
void output_flush(struct output *output);
/* An ERROR_CLOSED if the reader has gone. Long loops call this, so as to stop early. */
MUST_USE struct error *output_check(const struct output *output);
/* Puts the file in place if `error` is NULL, and discards it otherwise. Returns the first error. */
MUST_USE struct error *output_finish(struct output *output, struct error *error);
/* Drops a draft that was never finished, as when memory runs out. All zeros is allowed. */
void output_discard(struct output *output);
#define AUTO_OUTPUT CLEANUP(output_discard) struct output
