#include "export/parquet/thrift.h"

#include <assert.h>

#include "export/parquet/encodings.h"

enum { MAX_STEP = 15, LONG_LIST = 15 };

static void put_nibbles(struct thrift *thrift, size_t high, enum thrift_type type)
{
    encode_little_endian(thrift->out, high << 4 | type, 1);
}

static void begin_field(struct thrift *thrift, int id, enum thrift_type type)
{
    if (id == THRIFT_ITEM)
        return;
    int step = id - thrift->last_ids[thrift->depth];
    assert(step > 0 && step <= MAX_STEP);
    put_nibbles(thrift, (size_t)step, type);
    thrift->last_ids[thrift->depth] = id;
}

void thrift_i32(struct thrift *thrift, int id, int32_t value)
{
    begin_field(thrift, id, THRIFT_I32);
    text_add_zigzag(thrift->out, value);
}

void thrift_i64(struct thrift *thrift, int id, int64_t value)
{
    begin_field(thrift, id, THRIFT_I64);
    text_add_zigzag(thrift->out, value);
}

void thrift_binary(struct thrift *thrift, int id, const void *bytes, size_t size)
{
    begin_field(thrift, id, THRIFT_BINARY);
    text_add_varint(thrift->out, size);
    text_add_bytes(thrift->out, bytes, size);
}

void thrift_string(struct thrift *thrift, int id, const char *text)
{
    thrift_binary(thrift, id, text, strlen(text));
}

void thrift_list(struct thrift *thrift, int id, enum thrift_type type, size_t count)
{
    begin_field(thrift, id, THRIFT_LIST);
    put_nibbles(thrift, MIN(count, LONG_LIST), type);
    if (count >= LONG_LIST)
        text_add_varint(thrift->out, count);
}

void thrift_begin_struct(struct thrift *thrift, int id)
{
    begin_field(thrift, id, THRIFT_STRUCT);
    assert(thrift->depth + 1 < THRIFT_MAX_DEPTH);
    thrift->last_ids[++thrift->depth] = 0;
}

void thrift_end_struct(struct thrift *thrift)
{
    encode_little_endian(thrift->out, 0, 1);
    thrift->depth--;
}
