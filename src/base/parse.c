#include "base/parse.h"

#include <ctype.h>
#include <math.h>

#include "base/memory.h"

struct span span_trim(struct span text)
{
    while (text.length && isspace((unsigned char)text.text[0])) {
        text.text++;
        text.length--;
    }
    while (text.length && isspace((unsigned char)text.text[text.length - 1]))
        text.length--;
    return text;
}

bool span_split(struct span *rest, char separator, struct span *item)
{
    if (!rest->text)
        return false;
    const char *end = memchr(rest->text, separator, rest->length);
    *item = (struct span){rest->text, end ? (size_t)(end - rest->text) : rest->length};
    *rest = end ? (struct span){end + 1, rest->length - item->length - 1} : (struct span){0};
    return true;
}

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    unsigned letter = ((unsigned char)digit | 0x20U) - 'a';
    return letter < 6 ? letter + 10 : UINT8_MAX;
}

static bool parse_digits(struct span text, unsigned base, uint64_t *value)
{
    text = span_trim(text);
    if (span_starts_with(text, "0x") || span_starts_with(text, "0X")) {
        text = (struct span){text.text + 2, text.length - 2};
        base = 16;
    }
    uint64_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = digit_value(text.text[i]);
        if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    *value = number;
    return text.length > 0;
}

bool parse_unsigned(struct span text, uint64_t *value)
{
    return parse_digits(text, 10, value);
}

bool parse_hex(struct span text, uint64_t *value)
{
    return parse_digits(text, 16, value);
}

bool parse_fraction(struct span text, double *value)
{
    text = span_trim(text);
    AUTO_FREE char *copy = xstrndup(text.text, text.length);
    if (!text.length || strspn(copy, "0123456789.eE+-") != text.length)
        return false;
    char *end;
    *value = strtod(copy, &end);
    return !*end && isfinite(*value) && *value >= 0;
}

bool parse_range(struct span text, uint64_t *first, uint64_t *last)
{
    struct span head;
    if (!span_split(&text, '-', &head) || !parse_unsigned(head, first))
        return false;
    *last = *first;
    return !text.text || (parse_unsigned(text, last) && *last >= *first);
}

bool parse_duration(struct span text, int64_t *nanoseconds)
{
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}};
    text = span_trim(text);
    for (size_t i = 0; i < LENGTH(units); i++) {
        size_t length = strlen(units[i].suffix);
        if (text.length < length || memcmp(text.text + text.length - length, units[i].suffix, length) != 0)
            continue;
        double value;
        if (!parse_fraction((struct span){text.text, text.length - length}, &value) ||
            value * units[i].scale > 4e18)
            return false;
        *nanoseconds = llround(value * units[i].scale);
        return true;
    }
    return false;
}
