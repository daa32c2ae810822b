/*
 * Record framing, with zstd. The input is a byte that chooses how to compress, then a stream of records. It
 * is read as it is. Then its plain records are compressed as perf would, and must come back the same.
 */
#include "fuzz.h"

#include <zstd.h>

#include "perfdata/record_stream.h"

static void add_record(struct text *stream, uint32_t type, uint16_t misc, struct cursor body)
{
    uint16_t size = (uint16_t)(RECORD_HEADER_SIZE + cursor_left(&body));
    text_add_bytes(stream, &type, sizeof type);
    text_add_bytes(stream, &misc, sizeof misc);
    text_add_bytes(stream, &size, sizeof size);
    text_add_bytes(stream, body.at, cursor_left(&body));
}

/* Adds the kernel's records to `plain`, up to a size that keeps a run quick. */
static struct error *read_stream(const void *bytes, size_t size, struct text *plain)
{
    enum { ENOUGH = 1 << 20 };
    AUTO_FREE char *path = scratch_file("input.data", bytes, size);
    struct monitor monitor = {0};
    struct input *input;
    struct error *error = input_open(path, &monitor, &input);
    struct record_stream stream = record_stream_over(input, HOST_IS_BIG_ENDIAN, UINT64_MAX);
    for (struct record record; !error && plain->count < ENOUGH;) {
        error = record_stream_next(&stream, &record);
        if (error || !record.type)
            break;
        if (record.type < RECORD_FIRST_OF_PERF)
            add_record(plain, record.type, record.misc, record.body);
    }
    record_stream_deinit(&stream);
    input_close(input);
    return error;
}

static void add_compressed_record(struct text *stream, const char *bytes, uint64_t size, bool padded)
{
    AUTO_TEXT body = {0};
    if (padded)
        text_add_bytes(&body, &size, sizeof size);
    text_add_bytes(&body, bytes, size);
    while (padded && body.count % 8)
        text_add_bytes(&body, "", 1);
    add_record(stream, padded ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0,
               cursor_over(body.items, body.count, false));
}

static void require_round_trip(const struct text *plain, uint8_t choice)
{
    size_t room = ZSTD_compressBound(plain->count);
    AUTO_FREE char *packed = xmalloc(room);
    size_t size = ZSTD_compress(packed, room, plain->items, plain->count, 1);
    size_t step = 1 + (size_t)(choice >> 1) * (choice >> 1);
    AUTO_TEXT stream = {0};
    AUTO_TEXT again = {0};
    for (size_t at = 0; at < size; at += step)
        add_compressed_record(&stream, packed + at, MIN(step, size - at), choice & 1);
    require_success(read_stream(stream.items, stream.count, &again));
    REQUIRE(again.items && again.count == plain->count &&
            memcmp(again.items, plain->items, again.count) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_TEXT plain = {0};
    if (size)
        error_free(read_stream(data + 1, size - 1, &plain));
    if (plain.items)
        require_round_trip(&plain, data[0]);
    return 0;
}
