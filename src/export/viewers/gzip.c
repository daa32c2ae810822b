#include "export/viewers/gzip.h"

enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8, BLOCK_SIZE = 1 << 16 };

void gzip_open(struct gzip *gzip, struct output *output)
{
    *gzip = (struct gzip){.output = output};
    if (deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
}

static void drain(struct gzip *gzip, int flush)
{
    Bytef block[BLOCK_SIZE];
    do {
        gzip->stream.next_out = block;
        gzip->stream.avail_out = sizeof block;
        deflate(&gzip->stream, flush);
        output_write(gzip->output, block, sizeof block - gzip->stream.avail_out);
    } while (!gzip->stream.avail_out);
    gzip->stream.next_out = NULL;
}

void gzip_write(struct gzip *gzip, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += BLOCK_SIZE) {
        gzip->stream.next_in = (Bytef *)bytes + done;
        gzip->stream.avail_in = (uInt)MIN(size - done, BLOCK_SIZE);
        drain(gzip, Z_NO_FLUSH);
    }
}

void gzip_close(struct gzip *gzip, bool complete)
{
    if (complete)
        drain(gzip, Z_FINISH);
    deflateEnd(&gzip->stream);
}
