/* Parquet's encodings of values. Each function appends to `out`. */
#pragma once

#include "base/text.h"

/* The low `size` bytes. */
void encode_little_endian(struct text *out, uint64_t value, size_t size);

/* PLAIN. */
void encode_plain_integers(struct text *out, const int64_t *values, size_t count);
void encode_plain_text(struct text *out, const char *text);
/* The definition levels of a flat, optional column, with their length. `present` counts the true ones. */
void encode_levels(struct text *out, const bool *is_present, size_t count, size_t present);
/* RLE_DICTIONARY, for indexes below `entries`. */
void encode_indexes(struct text *out, const uint32_t *indexes, size_t count, size_t entries);

/* Some readers mishandle deltas that need nearly 64 bits. */
#define MAX_DELTA_RANGE (UINT64_C(1) << 54)
/* DELTA_BINARY_PACKED, for one or more values that lie within MAX_DELTA_RANGE of each other. */
void encode_deltas(struct text *out, const int64_t *values, size_t count);
