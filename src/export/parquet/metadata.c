#include "export/parquet/metadata.h"

#include <endian.h>

#include "export/parquet/thrift.h"

enum { TYPE_INT64 = 2, TYPE_DOUBLE = 5, TYPE_BYTE_ARRAY = 6 };
enum { REPETITION_OPTIONAL = 1, CONVERTED_UTF8 = 0, CODEC_ZSTD = 6, FORMAT_VERSION = 2 };

/* The ids of the fields that are written, one struct to a line. */
enum { PAGE_TYPE = 1, PAGE_RAW_SIZE, PAGE_STORED_SIZE, PAGE_CRC, PAGE_OF_DATA, PAGE_OF_DICTIONARY = 7 };
enum { VALUES_COUNT = 1, VALUES_ENCODING, VALUES_DEFINITION_ENCODING, VALUES_REPETITION_ENCODING };
enum { FILE_VERSION = 1, FILE_SCHEMA, FILE_ROWS, FILE_GROUPS, FILE_CREATED_BY = 6, FILE_COLUMN_ORDERS };
enum { NODE_TYPE = 1, NODE_REPETITION = 3, NODE_NAME, NODE_CHILDREN, NODE_CONVERTED, NODE_LOGICAL = 10 };
enum { LOGICAL_STRING = 1 };
enum { ORDER_OF_TYPE = 1 };
enum { GROUP_CHUNKS = 1, GROUP_RAW_SIZE, GROUP_ROWS, GROUP_OFFSET = 5, GROUP_STORED_SIZE };
enum { CHUNK_FILE_OFFSET = 2, CHUNK_METADATA };
enum { STATISTICS_NULLS = 3, STATISTICS_MAX = 5, STATISTICS_MIN };
enum {
    COLUMN_TYPE = 1,
    COLUMN_ENCODINGS,
    COLUMN_PATH,
    COLUMN_CODEC,
    COLUMN_VALUES,
    COLUMN_RAW_SIZE,
    COLUMN_STORED_SIZE,
    COLUMN_DATA_OFFSET = 9,
    COLUMN_DICTIONARY_OFFSET = 11,
    COLUMN_STATISTICS,
};

void add_page_header(struct text *out, const struct page *page, const struct chunk_summary *summary)
{
    struct thrift thrift = {.out = out};
    thrift_begin_struct(&thrift, THRIFT_ITEM);
    thrift_i32(&thrift, PAGE_TYPE, (int32_t)page->kind);
    thrift_i32(&thrift, PAGE_RAW_SIZE, page->raw_size);
    thrift_i32(&thrift, PAGE_STORED_SIZE, page->stored_size);
    thrift_i32(&thrift, PAGE_CRC, (int32_t)page->crc);
    if (page->kind == PAGE_DICTIONARY) {
        thrift_begin_struct(&thrift, PAGE_OF_DICTIONARY);
        thrift_i32(&thrift, VALUES_COUNT, (int32_t)summary->entries);
        thrift_i32(&thrift, VALUES_ENCODING, PARQUET_PLAIN);
    } else {
        thrift_begin_struct(&thrift, PAGE_OF_DATA);
        thrift_i32(&thrift, VALUES_COUNT, (int32_t)summary->rows);
        thrift_i32(&thrift, VALUES_ENCODING, (int32_t)summary->encoding);
        thrift_i32(&thrift, VALUES_DEFINITION_ENCODING, PARQUET_RLE);
        thrift_i32(&thrift, VALUES_REPETITION_ENCODING, PARQUET_RLE);
    }
    thrift_end_struct(&thrift);
    thrift_end_struct(&thrift);
}

static int32_t type_of(const struct parquet_column *column)
{
    return column->is_text ? TYPE_BYTE_ARRAY : column->is_real ? TYPE_DOUBLE : TYPE_INT64;
}

/* A union whose chosen member is an empty struct. */
static void add_choice(struct thrift *thrift, int id, int member)
{
    thrift_begin_struct(thrift, id);
    thrift_begin_struct(thrift, member);
    thrift_end_struct(thrift);
    thrift_end_struct(thrift);
}

static void add_schema(struct thrift *thrift, const struct parquet_column *columns, size_t count)
{
    thrift_list(thrift, FILE_SCHEMA, THRIFT_STRUCT, count + 1);
    thrift_begin_struct(thrift, THRIFT_ITEM);
    thrift_string(thrift, NODE_NAME, "schema");
    thrift_i32(thrift, NODE_CHILDREN, (int32_t)count);
    thrift_end_struct(thrift);
    for (size_t i = 0; i < count; i++) {
        thrift_begin_struct(thrift, THRIFT_ITEM);
        thrift_i32(thrift, NODE_TYPE, type_of(&columns[i]));
        thrift_i32(thrift, NODE_REPETITION, REPETITION_OPTIONAL);
        thrift_string(thrift, NODE_NAME, columns[i].name);
        if (columns[i].is_text) {
            thrift_i32(thrift, NODE_CONVERTED, CONVERTED_UTF8);
            add_choice(thrift, NODE_LOGICAL, LOGICAL_STRING);
        }
        thrift_end_struct(thrift);
    }
}

static void add_bound(struct thrift *thrift, int id, int64_t value)
{
    uint64_t plain = htole64((uint64_t)value);
    thrift_binary(thrift, id, &plain, sizeof plain);
}

/* Text gets no bounds: it is not sorted, so they would let a reader skip nothing. Nor do doubles, whose bits
 * sort otherwise. */
static void add_statistics(struct thrift *thrift, const struct chunk_summary *summary, bool has_bounds)
{
    thrift_begin_struct(thrift, COLUMN_STATISTICS);
    thrift_i64(thrift, STATISTICS_NULLS, (int64_t)summary->nulls);
    if (has_bounds && summary->nulls < summary->rows) {
        add_bound(thrift, STATISTICS_MAX, summary->max);
        add_bound(thrift, STATISTICS_MIN, summary->min);
    }
    thrift_end_struct(thrift);
}

static void add_chunk(struct thrift *thrift, const struct parquet_column *column,
                      const struct stored_chunk *chunk)
{
    bool has_dictionary = chunk->summary.encoding == PARQUET_RLE_DICTIONARY;
    thrift_begin_struct(thrift, THRIFT_ITEM);
    thrift_i64(thrift, CHUNK_FILE_OFFSET, 0); /* required, but no longer used */
    thrift_begin_struct(thrift, CHUNK_METADATA);
    thrift_i32(thrift, COLUMN_TYPE, type_of(column));
    thrift_list(thrift, COLUMN_ENCODINGS, THRIFT_I32, has_dictionary ? 3 : 2);
    if (has_dictionary)
        thrift_i32(thrift, THRIFT_ITEM, PARQUET_PLAIN);
    thrift_i32(thrift, THRIFT_ITEM, PARQUET_RLE);
    thrift_i32(thrift, THRIFT_ITEM, (int32_t)chunk->summary.encoding);
    thrift_list(thrift, COLUMN_PATH, THRIFT_BINARY, 1);
    thrift_string(thrift, THRIFT_ITEM, column->name);
    thrift_i32(thrift, COLUMN_CODEC, CODEC_ZSTD);
    thrift_i64(thrift, COLUMN_VALUES, (int64_t)chunk->summary.rows);
    thrift_i64(thrift, COLUMN_RAW_SIZE, chunk->raw_size);
    thrift_i64(thrift, COLUMN_STORED_SIZE, chunk->stored_size);
    thrift_i64(thrift, COLUMN_DATA_OFFSET, chunk->data_offset);
    if (has_dictionary)
        thrift_i64(thrift, COLUMN_DICTIONARY_OFFSET, chunk->offset);
    add_statistics(thrift, &chunk->summary, !column->is_text && !column->is_real);
    thrift_end_struct(thrift);
    thrift_end_struct(thrift);
}

static void add_row_group(struct thrift *thrift, const struct parquet_column *columns,
                          const struct stored_chunk *chunks, size_t count)
{
    int64_t raw_size = 0;
    int64_t stored_size = 0;
    thrift_begin_struct(thrift, THRIFT_ITEM);
    thrift_list(thrift, GROUP_CHUNKS, THRIFT_STRUCT, count);
    for (size_t i = 0; i < count; i++) {
        add_chunk(thrift, &columns[i], &chunks[i]);
        raw_size += chunks[i].raw_size;
        stored_size += chunks[i].stored_size;
    }
    thrift_i64(thrift, GROUP_RAW_SIZE, raw_size);
    thrift_i64(thrift, GROUP_ROWS, (int64_t)chunks->summary.rows);
    thrift_i64(thrift, GROUP_OFFSET, chunks->offset);
    thrift_i64(thrift, GROUP_STORED_SIZE, stored_size);
    thrift_end_struct(thrift);
}

void add_footer(struct text *out, const struct parquet_column *columns, size_t column_count,
                const struct stored_chunk *chunks, size_t group_count)
{
    int64_t rows = 0;
    for (size_t group = 0; group < group_count; group++)
        rows += (int64_t)chunks[group * column_count].summary.rows;
    struct thrift thrift = {.out = out};
    thrift_begin_struct(&thrift, THRIFT_ITEM);
    thrift_i32(&thrift, FILE_VERSION, FORMAT_VERSION);
    add_schema(&thrift, columns, column_count);
    thrift_i64(&thrift, FILE_ROWS, rows);
    thrift_list(&thrift, FILE_GROUPS, THRIFT_STRUCT, group_count);
    for (size_t group = 0; group < group_count; group++)
        add_row_group(&thrift, columns, &chunks[group * column_count], column_count);
    thrift_string(&thrift, FILE_CREATED_BY, "perfdb version " PERFDB_VERSION);
    thrift_list(&thrift, FILE_COLUMN_ORDERS, THRIFT_STRUCT, column_count);
    for (size_t i = 0; i < column_count; i++)
        add_choice(&thrift, THRIFT_ITEM, ORDER_OF_TYPE);
    thrift_end_struct(&thrift);
}
