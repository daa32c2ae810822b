#include "model/texts.h"

#include <inttypes.h>

enum { NUMBER_BITS = 40, MOST_PATTERNS = (1 << 23) - 1 };

struct pattern {
    uint32_t before, numeral, after;
};

uint64_t text_word(struct texts *texts, const char *text)
{
    return text ? string_pool_id(&texts->pool, text) : UNKNOWN;
}

uint32_t text_pattern(struct texts *texts, uint64_t before, enum numeral numeral, uint64_t after)
{
    struct pattern pattern = {(uint32_t)known_or(before, 0), numeral, (uint32_t)after};
    return intern(&texts->patterns, struct pattern, &pattern, NULL);
}

static const char *spell(const struct texts *texts, uint64_t id, uint64_t number, struct text *scratch)
{
    const struct pattern *pattern = interned(&texts->patterns, struct pattern, (uint32_t)id);
    char digits[24] = "+0x";
    size_t length = 3 + (size_t)(67 - __builtin_clzll(number | 1)) / 4;
    bool is_negative = number >> 63;
    if (pattern->numeral == NUMERAL_DECIMAL) {
        digits[0] = '-';
        length = (size_t)(write_decimal(digits + is_negative, is_negative ? -number : number) - digits);
    }
    for (size_t at = length; pattern->numeral == NUMERAL_OFFSET && at > 3; number >>= 4)
        digits[--at] = "0123456789abcdef"[number & 15];
    scratch->count = 0;
    text_add(scratch, pattern->before ? string_pool_text(&texts->pool, pattern->before) : "");
    text_add_bytes(scratch, digits, length);
    text_add(scratch, pattern->after ? string_pool_text(&texts->pool, pattern->after) : "");
    return text_string(scratch);
}

uint64_t pattern_word(struct texts *texts, uint32_t pattern, uint64_t number)
{
    if (pattern <= MOST_PATTERNS && !(number >> NUMBER_BITS))
        return (uint64_t)pattern << NUMBER_BITS | number;
    AUTO_TEXT spelled = {0};
    HOLD_LOCK(&texts->lock);
    return text_word(texts, spell(texts, pattern, number, &spelled));
}

uint64_t pattern_of_word(uint64_t word)
{
    return word >> NUMBER_BITS << NUMBER_BITS;
}

const char *word_text(const struct texts *texts, uint64_t word, struct text *scratch)
{
    if (word == UNKNOWN || is_plain_word(word))
        return string_pool_text(&texts->pool, (uint32_t)known_or(word, 0));
    return spell(texts, word >> NUMBER_BITS, bits_at(word, 0, NUMBER_BITS), scratch);
}

/* The digits of two offsets, compared as text: the shorter is padded, and goes first if that makes them
 * equal. */
static int compare_hex_digits(uint64_t a, uint64_t b)
{
    int a_shift = __builtin_clzll(a | 1) / 4 * 4;
    int b_shift = __builtin_clzll(b | 1) / 4 * 4;
    return a << a_shift != b << b_shift ? COMPARE(a << a_shift, b << b_shift) : COMPARE(b_shift, a_shift);
}

int compare_text_words(const struct texts *texts, uint64_t a, uint64_t b)
{
    if (a == b || a == UNKNOWN || b == UNKNOWN)
        return COMPARE(a == UNKNOWN, b == UNKNOWN);
    if (!is_plain_word(a) && a >> NUMBER_BITS == b >> NUMBER_BITS &&
        interned(&texts->patterns, struct pattern, (uint32_t)(a >> NUMBER_BITS))->numeral == NUMERAL_OFFSET)
        return compare_hex_digits(bits_at(a, 0, NUMBER_BITS), bits_at(b, 0, NUMBER_BITS));
    AUTO_TEXT first = {0};
    AUTO_TEXT second = {0};
    return strcmp(word_text(texts, a, &first), word_text(texts, b, &second));
}

void texts_free(struct texts *texts)
{
    string_pool_free(&texts->pool);
    interner_free(&texts->patterns);
}
