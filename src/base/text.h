/* Building text, and making recorded bytes safe to store and to show. */
#pragma once

#include "base/cursor.h"
#include "base/memory.h"

/* A growing string. All zeros is an empty one. */
struct text {
    char *items;
    size_t count, capacity;
};

#define AUTO_TEXT CLEANUP(vec_free) struct text

/* A list of strings that it does not own. */
struct strings {
    const char **items;
    size_t count, capacity;
};

void text_add_bytes(struct text *text, const void *bytes, size_t size);
/* Seven bits a byte, the lowest first. */
void text_add_varint(struct text *text, uint64_t number);
/* The same with the sign in the lowest bit, so that a small negative number is short too. */
void text_add_zigzag(struct text *text, int64_t number);
void text_add(struct text *text, const char *string);
PRINTF_LIKE(2) void text_format(struct text *text, const char *format, ...);
void text_repeat(struct text *text, const char *string, size_t times);
/* Adds `item`, after `separator` unless the text is empty. */
void text_add_item(struct text *text, const char *separator, const char *item);
void text_add_hex(struct text *text, const uint8_t *bytes, size_t size);
/* Adds valid UTF-8: U+FFFD stands for each malformed sequence. */
void text_add_repaired(struct text *text, struct span bytes);
/* The same, with control characters spelled out so that a terminal shows them and does not obey them. */
void text_add_printable(struct text *text, struct span bytes);
/* Adds a word so that a shell reads it back as it is. */
void text_add_shell_word(struct text *text, const char *word);

/* Terminated, and valid until the text changes. */
NEVER_NULL const char *text_string(struct text *text);
/* Hands the string over to the caller and leaves the text empty. */
NEVER_NULL char *text_release(struct text *text);

/* Reads one character and steps over it. `bytes` is not empty. */
uint32_t utf8_next(struct span *bytes);

/* Equality where either may be NULL. */
bool same_text(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
const char *base_name(const char *path);
/* Whether the text fits a pattern in which only `*` is special, since brackets are common in names. */
bool matches_pattern(struct span pattern, const char *text);
/* Whether `word` is one of the space-separated `words`. */
bool has_word(const char *words, const char *word);

/* A short string that is returned by value. */
struct short_text {
    char text[40];
};

/* 1234567 as "1,234,567". */
struct short_text with_commas(int64_t number);

struct phrase {
    char text[256];
};

/* Fits fixed words to a number: "# {sample was|samples were} lost" gives "1 sample was lost". */
struct phrase inflected(int64_t number, const char *words);
struct wide_text {
    char text[64];
};

/* Decimal, with a sign if the top bit is set. */
struct wide_text sum_text(sum_t sum);
/* Writes the digits and returns their end. It may use 20 bytes, however few they are. */
char *write_decimal(char *out, uint64_t number);
