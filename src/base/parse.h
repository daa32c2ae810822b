/* Numbers and lists as users type them. Spaces around a value are ignored. */
#pragma once

#include "base/cursor.h"

/* Decimal, or hexadecimal after 0x. No sign. */
bool parse_unsigned(struct span text, uint64_t *value);
/* Hexadecimal, with or without 0x. */
bool parse_hex(struct span text, uint64_t *value);
/* A finite decimal fraction that is not negative. */
bool parse_fraction(struct span text, double *value);
/* "3" or "3-7". */
bool parse_range(struct span text, uint64_t *first, uint64_t *last);
/* Seconds, or a number with ns, us, ms or s. */
bool parse_duration(struct span text, int64_t *nanoseconds);

struct span span_trim(struct span text);
/* Takes the next item of a list. Returns false once `rest` is used up, which leaves its text NULL. */
bool span_split(struct span *rest, char separator, struct span *item);
