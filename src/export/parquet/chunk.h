/* Picks the encoding that suits one column of one row group, and builds its pages, not yet compressed. */
#pragma once

#include "base/text.h"
#include "export/parquet/column.h"

/* The numbers are the format's. */
enum parquet_encoding {
    PARQUET_PLAIN = 0,
    PARQUET_RLE = 3,
    PARQUET_DELTA_BINARY_PACKED = 5,
    PARQUET_RLE_DICTIONARY = 8,
};

struct chunk_summary {
    enum parquet_encoding encoding;
    size_t rows, nulls;
    size_t entries;   /* of the dictionary page, which only PARQUET_RLE_DICTIONARY has */
    int64_t min, max; /* of integers, unless all are NULL */
};

/* All zeros to start with. One serves any number of columns in turn, and keeps its buffers. */
struct chunk {
    struct chunk_summary summary;
    struct text dictionary_page, data_page;

    VEC(bool) is_present;
    VEC(int64_t) integers;  /* those that are not NULL */
    VEC(uint32_t) indexes;  /* the same, as places in the dictionary page */
    VEC(uint32_t) used;     /* the codes in that page, in its order */
    VEC(uint32_t) place_of; /* by code, counted from 1; all zeros between columns */
};

void chunk_encode(struct chunk *chunk, const struct parquet_values *values,
                  const struct parquet_column *column);
void chunk_free(struct chunk *chunk);
