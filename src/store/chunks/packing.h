/*
 * The bytes of a column chunk: up to BATCH_ROWS values of one column, in a BLOB. For this folder only.
 *
 * Values become small codes: the distance from the least one or, where they mostly rise, from the one before.
 * The codes are split into planes, the first holding every code's lowest byte, and so on. High planes are all
 * zeros and are left out, and zstd compresses each other plane where that pays. Numbers are little-endian.
 *
 *     u32 rows, u8 mode, u8 planes, u64 base, then for each plane a u32 size and that many bytes
 *
 * A plane whose size is `rows` is stored as it is.
 */
#pragma once

#include <zstd.h>

#include "base/text.h"
#include "model/batch.h"
#include "store/schema.h"

/* Room to work in, for one thread. All zeros is ready. */
struct packing {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    uint8_t *planes;
    struct text bytes;
};

/* Overwrites the values. The chunk's bytes last until the next call. */
struct stored_chunk pack_chunk(struct packing *packing, uint64_t *values, size_t count, uint64_t null);
/* `values` has room for BATCH_ROWS. Fails if the bytes are damaged. */
bool unpack_chunk(struct packing *packing, struct span bytes, uint64_t null, uint64_t *values, size_t *count);
void packing_free(struct packing *packing);

enum { CHUNK_IDS_PER_TABLE = 1 << 24 };

/* A chunk's id. Those of one batch lie together, and the samples', which grow the most, come last. */
static inline uint32_t chunk_id(enum table table, size_t batch, size_t column)
{
    return (uint32_t)((table == TABLE_SAMPLES ? 63 : table) * CHUNK_IDS_PER_TABLE | batch << 5 | column);
}
