#include "export/parquet/chunk.h"

#include "export/parquet/encodings.h"

/* Integers that lie this close together are their own codes, so a dictionary of them needs no hashing. */
enum { NARROW_RANGE = 1 << 17 };

static inline uint32_t index_of(struct chunk *chunk, uint32_t code)
{
    uint32_t *place = &chunk->place_of.items[code];
    if (!*place) {
        vec_push(&chunk->used, code);
        *place = (uint32_t)chunk->used.count;
    }
    return *place - 1;
}

static void finish_indexes(struct chunk *chunk, size_t count)
{
    chunk->summary.encoding = PARQUET_RLE_DICTIONARY;
    chunk->summary.entries = chunk->used.count;
    encode_indexes(&chunk->data_page, chunk->indexes.items, count, chunk->used.count);
    vec_each (code, &chunk->used)
        chunk->place_of.items[*code] = 0;
}

static void add_integer_entry(struct chunk *chunk, int64_t value)
{
    encode_plain_integers(&chunk->dictionary_page, &value, 1);
    chunk->summary.min = MIN(chunk->summary.min, value);
    chunk->summary.max = MAX(chunk->summary.max, value);
}

static void add_levels(struct chunk *chunk, const bool *is_present, size_t present)
{
    chunk->summary.nulls = chunk->summary.rows - present;
    encode_levels(&chunk->data_page, is_present, chunk->summary.rows, present);
}

/* Only the entries that these rows use go into the dictionary page. */
static void encode_coded(struct chunk *chunk, const struct parquet_values *values, bool is_text)
{
    vec_extend(&chunk->place_of, values->entries + 1);
    const uint32_t *codes = values->codes;
    bool *is_present = chunk->is_present.items;
    uint32_t *indexes = chunk->indexes.items;
    size_t present = 0;
    for (size_t row = 0, rows = values->rows; row < rows; row++) {
        is_present[row] = codes[row] != 0;
        if (codes[row])
            indexes[present++] = index_of(chunk, codes[row]);
    }
    add_levels(chunk, is_present, present);
    vec_each (code, &chunk->used) {
        if (is_text)
            encode_plain_text(&chunk->dictionary_page, values->texts[*code - 1]);
        else
            add_integer_entry(chunk, values->integers[*code - 1]);
    }
    if (present)
        finish_indexes(chunk, present);
}

static void encode_narrow(struct chunk *chunk, const int64_t *integers, size_t count)
{
    int64_t min = chunk->summary.min;
    vec_extend(&chunk->place_of, (size_t)(chunk->summary.max - min) + 1);
    uint32_t *indexes = chunk->indexes.items;
    for (size_t i = 0; i < count; i++)
        indexes[i] = index_of(chunk, (uint32_t)(integers[i] - min));
    vec_each (code, &chunk->used)
        add_integer_entry(chunk, min + *code);
    finish_indexes(chunk, count);
}

/* Finds the bounds, and returns whether the values rise with few exceptions, as ids and times do. */
static bool survey(struct chunk_summary *summary, const int64_t *integers, size_t count)
{
    int64_t min = integers[0];
    int64_t max = integers[0];
    size_t rises = 0;
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        min = MIN(min, integers[i]);
        max = MAX(max, integers[i]);
        rises += integers[i] > integers[i - 1];
        falls += integers[i] < integers[i - 1];
    }
    summary->min = min;
    summary->max = max;
    return falls * 256 < rises;
}

static void encode_integers(struct chunk *chunk, const struct parquet_values *values, bool is_real)
{
    const bool *is_present = values->is_present;
    const int64_t *given = values->integers;
    int64_t *integers = chunk->integers.items;
    size_t count = 0;
    for (size_t row = 0, rows = values->rows; row < rows; row++) {
        integers[count] = given[row];
        count += is_present[row];
    }
    add_levels(chunk, is_present, count);
    if (!count)
        return;
    bool rising = survey(&chunk->summary, integers, count);
    uint64_t range = (uint64_t)chunk->summary.max - (uint64_t)chunk->summary.min;
    if (rising && !is_real && range < MAX_DELTA_RANGE) {
        chunk->summary.encoding = PARQUET_DELTA_BINARY_PACKED;
        encode_deltas(&chunk->data_page, integers, count);
    } else if (range < NARROW_RANGE) {
        encode_narrow(chunk, integers, count);
    } else {
        encode_plain_integers(&chunk->data_page, integers, count);
    }
}

void chunk_encode(struct chunk *chunk, const struct parquet_values *values,
                  const struct parquet_column *column)
{
    chunk->summary = (struct chunk_summary){
        .encoding = PARQUET_PLAIN, .rows = values->rows, .min = INT64_MAX, .max = INT64_MIN};
    chunk->dictionary_page.count = chunk->data_page.count = chunk->used.count = 0;
    vec_extend(&chunk->is_present, values->rows);
    vec_extend(&chunk->integers, values->rows);
    vec_extend(&chunk->indexes, values->rows);
    if (values->codes)
        encode_coded(chunk, values, column->is_text);
    else
        encode_integers(chunk, values, column->is_real);
}

void chunk_free(struct chunk *chunk)
{
    vec_free(&chunk->dictionary_page);
    vec_free(&chunk->data_page);
    vec_free(&chunk->is_present);
    vec_free(&chunk->integers);
    vec_free(&chunk->indexes);
    vec_free(&chunk->used);
    vec_free(&chunk->place_of);
}
