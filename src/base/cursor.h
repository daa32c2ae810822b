/*
 * The one way to read recorded bytes. A cursor checks bounds and swaps bytes. Reading past the end
 * yields zeros and sets `overrun`, so a parser reads a whole structure and checks once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
    bool big_endian;
    bool overrun;
};

/* Text inside a record: not terminated, and not always UTF-8. */
struct span {
    const char *text;
    size_t length;
};

/* An array of 64-bit words inside a record. */
struct words {
    const uint8_t *bytes;
    size_t count;
    bool big_endian;
};

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline struct cursor cursor_over(const void *bytes, size_t size, bool big_endian)
{
    return (struct cursor){bytes, size ? (const uint8_t *)bytes + size : bytes, big_endian, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* Steps over `size` bytes and returns them, or NULL if they are not all there. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = cursor->at;
    if (__builtin_expect(size > cursor_left(cursor), 0)) {
        cursor->at = cursor->end;
        cursor->overrun = true;
        return NULL;
    }
    if (size)
        cursor->at += size;
    return bytes;
}

#define DEFINE_CURSOR_READER(bits)                                                                           \
    static inline uint##bits##_t cursor_u##bits(struct cursor *cursor)                                       \
    {                                                                                                        \
        uint##bits##_t value = 0;                                                                            \
        const uint8_t *bytes = cursor_take(cursor, sizeof value);                                            \
        if (bytes)                                                                                           \
            memcpy(&value, bytes, sizeof value);                                                             \
        return cursor->big_endian != HOST_IS_BIG_ENDIAN ? __builtin_bswap##bits(value) : value;              \
    }

DEFINE_CURSOR_READER(16)
DEFINE_CURSOR_READER(32)
DEFINE_CURSOR_READER(64)

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    const uint8_t *byte = cursor_take(cursor, 1);
    return byte ? *byte : 0;
}

/* A number of seven bits a byte, the lowest first. */
static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(cursor);
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += shift < 64 ? 7 : 0;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* The same with the sign in the lowest bit. */
static inline int64_t cursor_zigzag(struct cursor *cursor)
{
    uint64_t folded = cursor_leb128(cursor, false);
    return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

/* What lies from `offset` bytes further on. */
static inline struct cursor cursor_from(struct cursor cursor, uint64_t offset)
{
    cursor_take(&cursor, offset);
    return cursor;
}

/* Steps over `size` bytes and returns a cursor over them. */
static inline struct cursor cursor_part(struct cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);
    struct cursor part = cursor_over(bytes, bytes ? size : 0, cursor->big_endian);
    part.overrun = cursor->overrun;
    return part;
}

/* A field of `size` bytes that holds text up to its first NUL. */
static inline struct span cursor_text(struct cursor *cursor, uint64_t size)
{
    const char *text = (const char *)cursor_take(cursor, size);
    return text ? (struct span){text, strnlen(text, size)} : (struct span){"", 0};
}

/* Steps over a text and its NUL. */
static inline struct span cursor_string(struct cursor *cursor)
{
    size_t left = cursor_left(cursor);
    return cursor_text(cursor, (left ? strnlen((const char *)cursor->at, left) : 0) + 1);
}

static inline struct words cursor_words(struct cursor *cursor, uint64_t count)
{
    const uint8_t *bytes = cursor_take(cursor, count > UINT32_MAX ? UINT64_MAX : count * 8);
    return (struct words){bytes, bytes ? count : 0, cursor->big_endian};
}

static inline uint64_t word_at(struct words words, size_t index)
{
    uint64_t value = 0;
    if (index < words.count)
        memcpy(&value, words.bytes + index * 8, sizeof value);
    return words.big_endian != HOST_IS_BIG_ENDIAN ? __builtin_bswap64(value) : value;
}

static inline uint64_t bits_at(uint64_t word, unsigned first, unsigned width)
{
    return word >> first & ((UINT64_C(1) << width) - 1);
}

/* A C bit-field of a 64-bit word. Big-endian compilers fill the word from the top. */
static inline uint64_t bit_field(uint64_t word, unsigned first, unsigned width, bool big_endian)
{
    return bits_at(word, big_endian ? 64 - first - width : first, width);
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_ends_with(struct span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length >= length && memcmp(span.text + span.length - length, suffix, length) == 0;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && span_starts_with(span, text);
}
