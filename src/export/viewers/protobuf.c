#include "export/viewers/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3, LONGEST_VARINT = 10 };

void protobuf_varint(struct text *message, uint64_t number)
{
    uint8_t bytes[LONGEST_VARINT];
    size_t size = 0;
    for (; number > 0x7f; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size++] = (uint8_t)number;
    text_add_bytes(message, bytes, size);
}

void protobuf_number(struct text *message, unsigned field, uint64_t number)
{
    if (!number)
        return;
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    protobuf_varint(message, number);
}

void protobuf_string(struct text *message, unsigned field, struct span bytes)
{
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
    protobuf_varint(message, bytes.length);
    text_add_bytes(message, bytes.text, bytes.length);
}

void protobuf_nest(struct text *message, unsigned field, struct text *inner)
{
    protobuf_string(message, field, (struct span){inner->items, inner->count});
    inner->count = 0;
}
