/* Percentages as users type them. */
#pragma once

#include "base/parse.h"
#include "query/request.h"

/* "5", "2.5" or "5%". */
static inline bool parse_percent(const char *text, double *percent)
{
    struct span number = span_trim(span_of(text));
    number.length -= number.length && number.text[number.length - 1] == '%';
    return parse_fraction(number, percent);
}

/* Leaves `percent` as it is if the request has no --min-share. */
static inline MUST_USE struct error *parse_min_share(const struct request *request, double *percent)
{
    return request->min_share && (!parse_percent(request->min_share, percent) || *percent > 100)
               ? usage_error("--min-share takes a percentage from 0 to 100, and not '%s'", request->min_share)
               : NULL;
}
