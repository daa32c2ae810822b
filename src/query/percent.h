/* Percentages as users type them. */
#pragma once

#include "base/parse.h"

/* "5", "2.5" or "5%". */
static inline bool parse_percent(const char *text, double *percent)
{
    struct span number = span_trim(span_of(text));
    number.length -= number.length && number.text[number.length - 1] == '%';
    return parse_fraction(number, percent);
}
