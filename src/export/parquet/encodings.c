#include "export/parquet/encodings.h"

#include <endian.h>

enum { GROUP = 8, DELTA_BLOCK = 128, MINIBLOCKS = 4, MINIBLOCK = DELTA_BLOCK / MINIBLOCKS };

/* Adds `size` zeros. Another 8 bytes may be written, so that a whole word can be stored at any place. */
static uint8_t *add_room(struct text *out, size_t size)
{
    vec_reserve(out, out->count + size + sizeof(uint64_t));
    uint8_t *room = (uint8_t *)out->items + out->count;
    out->count += size;
    return memset(room, 0, size);
}

static inline void store_word(uint8_t *to, uint64_t value)
{
    value = htole64(value);
    memcpy(to, &value, sizeof value);
}

void encode_little_endian(struct text *out, uint64_t value, size_t size)
{
    store_word(add_room(out, size), value);
}

void encode_plain_integers(struct text *out, const int64_t *values, size_t count)
{
    uint8_t *to = add_room(out, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        store_word(to + i * sizeof *values, (uint64_t)values[i]);
}

void encode_plain_text(struct text *out, const char *text)
{
    size_t length = strlen(text);
    encode_little_endian(out, length, sizeof(uint32_t));
    text_add_bytes(out, text, length);
}

/* Packs values of up to 56 bits into room from add_room(), lowest bit first. */
struct packer {
    uint8_t *to;
    uint64_t pending;
    unsigned pending_bits;
};

static inline void pack(struct packer *packer, uint64_t value, unsigned width)
{
    packer->pending |= value << packer->pending_bits;
    store_word(packer->to, packer->pending);
    unsigned bits = packer->pending_bits + width;
    packer->to += bits / 8;
    packer->pending >>= bits / 8 * 8;
    packer->pending_bits = bits % 8;
}

static unsigned width_of(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* For values of at most 8 bits. */
static void add_repeated_run(struct text *out, size_t count, uint8_t value)
{
    text_add_varint(out, (uint64_t)count << 1);
    encode_little_endian(out, value, 1);
}

/* A page has one run. Looking for repeats within it would gain little, since zstd follows. */
static uint8_t *add_packed_run(struct text *out, size_t count, unsigned width)
{
    size_t groups = (count + GROUP - 1) / GROUP;
    text_add_varint(out, (uint64_t)groups << 1 | 1);
    return add_room(out, groups * width);
}

void encode_levels(struct text *out, const bool *is_present, size_t count, size_t present)
{
    size_t start = out->count;
    uint32_t length;
    add_room(out, sizeof length);
    if (present == 0 || present == count) {
        add_repeated_run(out, count, present != 0);
    } else {
        struct packer packer = {.to = add_packed_run(out, count, 1)};
        for (size_t i = 0; i < count; i++)
            pack(&packer, is_present[i], 1);
    }
    length = htole32((uint32_t)(out->count - start - sizeof length));
    memcpy(out->items + start, &length, sizeof length);
}

/* zstd finds repeats only at byte boundaries, so indexes that keep to them end up smaller. */
static unsigned index_width(size_t entries)
{
    unsigned needed = entries > 1 ? width_of(entries - 1) : 1;
    if (needed <= 2)
        return needed;
    return needed <= 4 ? 4 : (needed + 7) / 8 * 8;
}

void encode_indexes(struct text *out, const uint32_t *indexes, size_t count, size_t entries)
{
    unsigned width = index_width(entries);
    encode_little_endian(out, width, 1);
    if (entries == 1) {
        add_repeated_run(out, count, 0);
        return;
    }
    struct packer packer = {.to = add_packed_run(out, count, width)};
    if (width % 8 == 0)
        for (size_t i = 0; i < count; i++)
            store_word(packer.to + i * (width / 8), indexes[i]);
    else
        for (size_t i = 0; i < count; i++)
            pack(&packer, indexes[i], width);
}

/* Returns the width. Like add_delta_block(), it reads one value more than `count`. */
static unsigned add_miniblock(struct text *out, const int64_t *values, size_t count, int64_t least)
{
    uint64_t all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= (uint64_t)(values[i + 1] - values[i] - least);
    unsigned width = width_of(all_bits);
    struct packer packer = {.to = add_room(out, (size_t)width * MINIBLOCK / 8)};
    for (size_t i = 0; width && i < count; i++)
        pack(&packer, (uint64_t)(values[i + 1] - values[i] - least), width);
    return width;
}

/* Adds the `count` steps that follow the first of `values`. */
static void add_delta_block(struct text *out, const int64_t *values, size_t count)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        least = MIN(least, values[i + 1] - values[i]);
    text_add_zigzag(out, least);
    size_t widths = out->count;
    add_room(out, MINIBLOCKS);
    for (size_t at = 0; at < count; at += MINIBLOCK) {
        unsigned width = add_miniblock(out, values + at, MIN(count - at, MINIBLOCK), least);
        out->items[widths++] = (char)width;
    }
}

void encode_deltas(struct text *out, const int64_t *values, size_t count)
{
    text_add_varint(out, DELTA_BLOCK);
    text_add_varint(out, MINIBLOCKS);
    text_add_varint(out, count);
    text_add_zigzag(out, values[0]);
    for (size_t at = 0; at + 1 < count; at += DELTA_BLOCK)
        add_delta_block(out, values + at, MIN(count - 1 - at, DELTA_BLOCK));
}
