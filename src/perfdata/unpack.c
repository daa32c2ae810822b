#include "perfdata/unpack.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"
#include "base/memory.h"

enum { GZIP_WINDOW = MAX_WBITS + 16, ZSTD_BLOCK_HEADER_SIZE = 3 };

struct unpacker {
    ZSTD_DCtx *zstd; /* NULL: gzip */
    z_stream gzip;
    uint64_t taken, made;
    size_t zstd_wants; /* the rest of a block, and the header of the next */
    bool at_frame_end;
};

struct unpacker *unpacker_for_zstd(void)
{
    struct unpacker *unpacker = xcalloc(1, sizeof *unpacker);
    unpacker->zstd = allocated(ZSTD_createDCtx());
    return unpacker;
}

struct unpacker *unpacker_for(struct cursor start)
{
    uint32_t magic = cursor_u32(&start);
    if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return unpacker_for_zstd();
    if ((magic & 0xffff) != 0x8b1f)
        return NULL;
    struct unpacker *unpacker = xcalloc(1, sizeof *unpacker);
    if (inflateInit2(&unpacker->gzip, GZIP_WINDOW) != Z_OK)
        out_of_memory();
    return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
    if (unpacker && unpacker->zstd)
        ZSTD_freeDCtx(unpacker->zstd);
    else if (unpacker)
        inflateEnd(&unpacker->gzip);
    free(unpacker);
}

/* A call that meets damage forgets all that it made, so each is given one block or one header at most. */
static size_t zstd_portion(size_t wanted)
{
    return wanted > ZSTD_BLOCK_HEADER_SIZE ? wanted - ZSTD_BLOCK_HEADER_SIZE : MAX(wanted, 1);
}

static struct error *run_zstd(struct unpacker *unpacker, struct cursor *from, void *out, size_t room,
                              size_t *made)
{
    ZSTD_inBuffer source = {from->at, MIN(cursor_left(from), zstd_portion(unpacker->zstd_wants)), 0};
    ZSTD_outBuffer target = {out, room, 0};
    size_t status = ZSTD_decompressStream(unpacker->zstd, &target, &source);
    cursor_take(from, source.pos);
    *made = target.pos;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        out_of_memory();
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return damage("zstd: its window is past perfdb's limit of 128 MiB; if `zstd --long` packed it, use "
                      "`zstd -dc --long=31 FILE | perfdb import -`");
    if (ZSTD_isError(status))
        return damage("zstd: %s", ZSTD_getErrorName(status));
    unpacker->zstd_wants = status;
    if (source.pos || target.pos)
        unpacker->at_frame_end = status == 0;
    return NULL;
}

static struct error *run_gzip(struct unpacker *unpacker, struct cursor *from, void *out, size_t room,
                              size_t *made)
{
    z_stream *stream = &unpacker->gzip;
    if (unpacker->at_frame_end && cursor_left(from))
        inflateReset(stream);
    stream->next_in = from->at;
    stream->avail_in = (uInt)cursor_left(from);
    stream->next_out = out;
    stream->avail_out = (uInt)room;
    int status = inflate(stream, Z_NO_FLUSH);
    cursor_take(from, cursor_left(from) - stream->avail_in);
    *made = room - stream->avail_out;
    unpacker->at_frame_end = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR)
        out_of_memory();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return damage("gzip: %s", stream->msg ? stream->msg : "bad data");
    return NULL;
}

struct error *unpacker_run(struct unpacker *unpacker, struct cursor *from, void *out, size_t room,
                           size_t *made)
{
    size_t offered = cursor_left(from);
    *made = 0;
    if (!offered && unpacker->at_frame_end)
        return NULL;
    TRY((unpacker->zstd ? run_zstd : run_gzip)(unpacker, from, out, room, made));
    unpacker->taken += offered - cursor_left(from);
    unpacker->made += *made;
    if (unpacker->made > LIMIT_EXPANSION_ALLOWANCE + unpacker->taken * LIMIT_EXPANSION_FACTOR)
        return failure(
            "its compressed data expands more than %d times, which is past perfdb's limit. "
            "If it is a true recording, unpack it first (`perf inject -i FILE -o PLAIN` undoes -z)",
            LIMIT_EXPANSION_FACTOR);
    return NULL;
}

bool unpacker_at_frame_end(const struct unpacker *unpacker)
{
    return unpacker->at_frame_end;
}
