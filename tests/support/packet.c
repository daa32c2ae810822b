/* Numbers and text in a recording's byte order. */
#include <endian.h>

#include "support/recording_parts.h"

void gen_require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "cannot write the recording: %s\n", what);
    abort();
}

void put_number(struct packet *packet, uint64_t value, size_t size)
{
    uint64_t ordered = packet->big_endian ? htobe64(value << (64 - 8 * size)) : htole64(value);
    vec_reserve(&packet->bytes, packet->bytes.count + sizeof ordered);
    memcpy(packet->bytes.items + packet->bytes.count, &ordered, sizeof ordered);
    packet->bytes.count += size;
}

void put_u32(struct packet *packet, uint64_t value)
{
    put_number(packet, value, 4);
}

void put_u64(struct packet *packet, uint64_t value)
{
    put_number(packet, value, 8);
}

void put_list(struct packet *packet, struct gen_list list)
{
    for (size_t i = 0; i < list.count; i++)
        put_u64(packet, list.items[i]);
}

void put_zeros(struct packet *packet, size_t count)
{
    size_t wanted = packet->bytes.count + count;
    vec_extend(&packet->bytes, wanted);
}

void put_padded_text(struct packet *packet, const char *text)
{
    text_add(&packet->bytes, text);
    put_zeros(packet, 8 - strlen(text) % 8);
}

size_t put_build_id(struct packet *packet, const char *hex)
{
    size_t size = MIN(strlen(hex) / 2, 20);
    for (size_t i = 0; i < size; i++)
        put_number(packet, strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16), 1);
    put_zeros(packet, 20 - size);
    return size;
}

void put_record_header(struct packet *packet, uint32_t type, unsigned misc, size_t body_size)
{
    gen_require(body_size <= RECORD_MAX_SIZE - RECORD_HEADER_SIZE, "a record is over 64 KiB");
    put_u32(packet, type);
    put_number(packet, misc, 2);
    put_number(packet, body_size + RECORD_HEADER_SIZE, 2);
}

uint64_t bit_field_of(const struct packet *packet, uint64_t value, unsigned first, unsigned width)
{
    return value << (packet->big_endian ? 64 - first - width : first);
}
