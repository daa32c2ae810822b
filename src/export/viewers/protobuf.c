#include "export/viewers/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3 };

void protobuf_number(struct text *message, unsigned field, uint64_t number)
{
    if (!number)
        return;
    text_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    text_add_varint(message, number);
}

void protobuf_string(struct text *message, unsigned field, struct span bytes)
{
    text_add_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
    text_add_varint(message, bytes.length);
    text_add_bytes(message, bytes.text, bytes.length);
}

void protobuf_nest(struct text *message, unsigned field, struct text *inner)
{
    protobuf_string(message, field, (struct span){inner->items, inner->count});
    inner->count = 0;
}
