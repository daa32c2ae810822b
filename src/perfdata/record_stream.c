#include "perfdata/record_stream.h"

#include "base/limits.h"

#include "base/memory.h"

/* Types are small numbers. Text, such as perf's own messages in a piped recording, reads as a huge one. */
enum { HIGHEST_PLAUSIBLE_TYPE = 0xffff, UNPACKED_SIZE = 256 << 10 };

struct record_stream record_stream_over(struct input *input, bool big_endian, uint64_t end)
{
    return (struct record_stream){.input = input, .big_endian = big_endian, .end = end};
}

void record_stream_deinit(struct record_stream *stream)
{
    vec_free(&stream->tracing_data);
    unpacker_destroy(stream->unpacker);
    free(stream->unpacked);
}

/* The size of the record that starts here, or of its header while that is not all there. 0: not a record. */
static inline size_t size_needed(struct cursor bytes)
{
    uint32_t type = cursor_u32(&bytes);
    cursor_u16(&bytes);
    uint16_t size = cursor_u16(&bytes);
    if (bytes.overrun)
        return RECORD_HEADER_SIZE;
    return type && type <= HIGHEST_PLAUSIBLE_TYPE && size >= RECORD_HEADER_SIZE ? size : 0;
}

static inline struct error *peek(struct record_stream *stream, size_t wanted, struct cursor *bytes)
{
    TRY(input_peek(stream->input, wanted, bytes));
    bytes->big_endian = stream->big_endian;
    *bytes = cursor_part(bytes, MIN(cursor_left(bytes), stream->end - MIN(stream->offset, stream->end)));
    return NULL;
}

static struct error *skip_payload(struct record_stream *stream)
{
    uint64_t start = input_offset(stream->input);
    uint64_t size = stream->to_skip;
    stream->to_skip = 0;
    TRY(input_skip(stream->input, size));
    return input_offset(stream->input) - start < size ? damage("it ends inside trace data") : NULL;
}

static struct error *at_end(const struct record_stream *stream)
{
    if (input_damage(stream->input))
        return damage("%s", input_damage(stream->input));
    if (stream->end != UINT64_MAX && stream->offset < stream->end)
        return damage("it ends before its header says");
    return stream->unpacked_start < stream->unpacked_end ? damage("its compressed data ends inside a record")
                                                         : NULL;
}

/* Two kinds of record are followed by data that their size does not count, except in older simpleperf. */
static uint64_t payload_size(struct record record)
{
    if (record.type == RECORD_AUXTRACE)
        return cursor_u64(&record.body);
    uint64_t size = record.type == RECORD_TRACING_DATA ? cursor_u32(&record.body) : 0;
    bool is_inside = size <= cursor_left(&record.body) && cursor_left(&record.body) > sizeof(uint32_t);
    return is_inside ? 0 : (size + 7) / 8 * 8;
}

/* A compressed record that is cut still holds whole blocks. */
static bool take_cut_record(struct record_stream *stream, struct cursor bytes, struct record *record)
{
    record->type = cursor_u32(&bytes);
    cursor_take(&bytes, 4);
    record->body = bytes;
    stream->packed_is_cut =
        !bytes.overrun && (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2);
    return stream->packed_is_cut;
}

static struct error *take_tracing_data(struct record_stream *stream, struct record *record)
{
    cursor_u32(&record->body); /* the size */
    if (!stream->to_skip)
        return NULL;
    struct text *data = &stream->tracing_data;
    struct cursor bytes;
    for (data->count = 0; stream->to_skip && stream->to_skip <= LIMIT_HEADER_SECTION_BYTES;) {
        TRY(input_peek(stream->input, 1, &bytes));
        size_t size = MIN(cursor_left(&bytes), stream->to_skip);
        if (!size)
            break;
        text_add_bytes(data, bytes.at, size);
        input_advance(stream->input, size);
        stream->to_skip -= size;
    }
    record->body = cursor_over(text_string(data), data->count, stream->big_endian);
    return NULL;
}

static inline struct error *next_of_file(struct record_stream *stream, struct record *record)
{
    if (stream->to_skip)
        TRY(skip_payload(stream));
    stream->offset = input_offset(stream->input);
    struct cursor bytes;
    TRY(peek(stream, RECORD_HEADER_SIZE, &bytes));
    if (!cursor_left(&bytes))
        return at_end(stream);
    size_t size = size_needed(bytes);
    if (!size)
        return damage("what follows is not a record");
    if (cursor_left(&bytes) < size)
        TRY(peek(stream, size, &bytes));
    if (cursor_left(&bytes) < size)
        return take_cut_record(stream, bytes, record) ? NULL : damage("it ends inside a record");
    decode_record(&bytes, record);
    input_advance(stream->input, size);
    if (record->type >= RECORD_FIRST_OF_PERF)
        stream->to_skip = payload_size(*record);
    return record->type == RECORD_TRACING_DATA ? take_tracing_data(stream, record) : NULL;
}

static void start_unpacking(struct record_stream *stream, struct record record)
{
    if (!stream->unpacker) {
        stream->unpacker = unpacker_for_zstd();
        stream->unpacked = xmalloc(UNPACKED_SIZE);
    }
    if (record.type == RECORD_COMPRESSED2) {
        uint64_t size = cursor_u64(&record.body);
        stream->packed_is_cut |= record.body.overrun || size > cursor_left(&record.body);
        record.body = cursor_part(&record.body, MIN(size, cursor_left(&record.body)));
    }
    stream->packed = record.body;
    stream->may_unpack_more = true;
}

static struct error *unpack_more(struct record_stream *stream)
{
    size_t kept = stream->unpacked_end - stream->unpacked_start;
    memmove(stream->unpacked, stream->unpacked + stream->unpacked_start, kept);
    size_t made;
    struct error *error =
        unpacker_run(stream->unpacker, &stream->packed, stream->unpacked + kept, UNPACKED_SIZE - kept, &made);
    stream->unpacked_start = 0;
    stream->unpacked_end = kept + made;
    stream->may_unpack_more = cursor_left(&stream->packed) || stream->unpacked_end == UNPACKED_SIZE;
    return error;
}

/* Leaves the record's type 0 once the latest compressed record is used up. */
static struct error *next_unpacked(struct record_stream *stream, struct record *record)
{
    for (;;) {
        struct cursor bytes = cursor_over(stream->unpacked + stream->unpacked_start,
                                          stream->unpacked_end - stream->unpacked_start, stream->big_endian);
        size_t size = size_needed(bytes);
        if (!size)
            return damage("a compressed record holds something that is not a record");
        if (size <= cursor_left(&bytes)) {
            decode_record(&bytes, record);
            stream->unpacked_start += size;
            return NULL;
        }
        if (!stream->may_unpack_more)
            return stream->packed_is_cut ? damage("a compressed record claims more data than it holds")
                                         : NULL;
        TRY(unpack_more(stream));
    }
}

struct error *record_stream_next(struct record_stream *stream, struct record *record)
{
    for (;;) {
        record->type = 0;
        if (stream->unpacker)
            TRY(next_unpacked(stream, record));
        if (record->type)
            return NULL;
        TRY(next_of_file(stream, record));
        if (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2)
            return NULL;
        start_unpacking(stream, *record);
    }
}
