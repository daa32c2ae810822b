#include "export/parquet/writer.h"

#include <assert.h>
#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "export/parquet/encodings.h"
#include "export/parquet/metadata.h"

#define MAGIC "PAR1"

enum { ZSTD_LEVEL = 1, WRITE_SIZE = 1 << 18 };

struct parquet_writer {
    int descriptor;
    const struct parquet_column *columns;
    size_t column_count;
    ZSTD_CCtx *compressor;
    struct chunk chunk;
    struct text compressed;
    struct text pending; /* not yet written */
    int64_t written;
    VEC(struct stored_chunk) stored;
};

struct parquet_writer *parquet_writer_create(int descriptor, const struct parquet_column *columns,
                                             size_t count)
{
    struct parquet_writer *writer = xmalloc(sizeof *writer);
    *writer = (struct parquet_writer){.descriptor = descriptor,
                                      .columns = columns,
                                      .column_count = count,
                                      .compressor = allocated(ZSTD_createCCtx())};
    text_add(&writer->pending, MAGIC);
    return writer;
}

static int64_t position(const struct parquet_writer *writer)
{
    return writer->written + (int64_t)writer->pending.count;
}

static bool flush(struct parquet_writer *writer)
{
    size_t size = writer->pending.count;
    writer->written += (int64_t)size;
    writer->pending.count = 0;
    return write_fully(writer->descriptor, writer->pending.items, size);
}

static bool add_page(struct parquet_writer *writer, enum page_kind kind, const struct text *raw,
                     struct stored_chunk *stored)
{
    size_t room = ZSTD_compressBound(raw->count);
    if (room > INT32_MAX) {
        errno = EOVERFLOW;
        return false;
    }
    vec_reserve(&writer->compressed, room);
    char *bytes = writer->compressed.items;
    size_t size = ZSTD_compressCCtx(writer->compressor, bytes, room, raw->items, raw->count, ZSTD_LEVEL);
    if (ZSTD_isError(size)) /* with room for the worst case, nothing else can fail */
        out_of_memory();
    struct page page = {kind, (int32_t)raw->count, (int32_t)size,
                        (uint32_t)crc32_z(0, (const Bytef *)bytes, size)};
    int64_t start = position(writer);
    add_page_header(&writer->pending, &page, &stored->summary);
    stored->raw_size += position(writer) - start + page.raw_size;
    text_add_bytes(&writer->pending, bytes, size);
    stored->stored_size += position(writer) - start;
    return true;
}

bool parquet_write_column(struct parquet_writer *writer, const struct parquet_values *values)
{
    size_t index = writer->stored.count % writer->column_count;
    assert(values->rows && (!index || values->rows == vec_last(&writer->stored)->summary.rows));
    struct chunk *chunk = &writer->chunk;
    chunk_encode(chunk, values, &writer->columns[index]);
    struct stored_chunk stored = {.summary = chunk->summary, .offset = position(writer)};
    if (chunk->summary.encoding == PARQUET_RLE_DICTIONARY &&
        !add_page(writer, PAGE_DICTIONARY, &chunk->dictionary_page, &stored))
        return false;
    stored.data_offset = position(writer);
    if (!add_page(writer, PAGE_DATA, &chunk->data_page, &stored))
        return false;
    vec_push(&writer->stored, stored);
    return writer->pending.count < WRITE_SIZE || flush(writer);
}

bool parquet_write_footer(struct parquet_writer *writer)
{
    assert(writer->stored.count % writer->column_count == 0);
    int64_t start = position(writer);
    add_footer(&writer->pending, writer->columns, writer->column_count, writer->stored.items,
               writer->stored.count / writer->column_count);
    encode_little_endian(&writer->pending, (uint64_t)(position(writer) - start), sizeof(uint32_t));
    text_add(&writer->pending, MAGIC);
    return flush(writer);
}

void parquet_writer_destroy(struct parquet_writer *writer)
{
    ZSTD_freeCCtx(writer->compressor);
    chunk_free(&writer->chunk);
    vec_free(&writer->compressed);
    vec_free(&writer->pending);
    vec_free(&writer->stored);
    free(writer);
}
