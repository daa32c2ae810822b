/* Compresses a stream of bytes into an output. */
#pragma once

#include <zlib.h>

#include "export/output.h"

/* It must not move while it is open. */
struct gzip {
    z_stream stream;
    struct output *output;
};

void gzip_open(struct gzip *gzip, struct output *output);
void gzip_write(struct gzip *gzip, const void *bytes, size_t size);
/* Only a `complete` stream gets its end, so that no reader takes a part for the whole. */
void gzip_close(struct gzip *gzip, bool complete);
