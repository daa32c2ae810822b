/* The records of one file, in file order, with compressed ones opened up. */
#pragma once

#include "base/text.h"
#include "decode/records.h"
#include "perfdata/input.h"
#include "perfdata/unpack.h"

struct record_stream {
    struct input *input;
    bool big_endian;
    uint64_t end;    /* UINT64_MAX: that of the file */
    uint64_t offset; /* of the latest record in the file itself */
    uint64_t to_skip;
    struct text tracing_data; /* what follows its record, and is given as that record's body */

    /* One zstd stream runs across all compressed records, and they may end inside a record. */
    struct unpacker *unpacker;
    struct cursor packed;
    bool may_unpack_more, packed_is_cut;
    uint8_t *unpacked;
    size_t unpacked_start, unpacked_end;
};

/* Starts at the input's offset. The input stays the caller's. */
struct record_stream record_stream_over(struct input *input, bool big_endian, uint64_t end);
/*
 * Gives the next record, which stays until the next call; its type is 0 at the end.
 * After an ERROR_DAMAGED, `offset` is where the damage starts.
 */
MUST_USE struct error *record_stream_next(struct record_stream *stream, struct record *record);
void record_stream_deinit(struct record_stream *stream);
