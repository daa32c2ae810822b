/* What a Parquet file is made of: flat columns of 64-bit integers, doubles or UTF-8 text, any of which may be
 * NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct parquet_column {
    const char *name;
    bool is_text;
    bool is_real; /* its integers are the bits of doubles */
};

/* One column of one row group, in either of two forms. Text always has the second. */
struct parquet_values {
    size_t rows;
    /* Without `codes`, row i is integers[i] if is_present[i], and otherwise NULL. */
    const bool *is_present;
    const int64_t *integers;
    /* With them, it is entry codes[i] - 1 of `integers` or `texts`, and NULL for code 0. Entries differ. */
    const uint32_t *codes;
    const char *const *texts;
    size_t entries;
};
