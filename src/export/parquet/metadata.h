/* Page headers and the footer, as parquet.thrift of the Apache Parquet format lays them out. */
#pragma once

#include "export/parquet/chunk.h"

enum page_kind { PAGE_DATA = 0, PAGE_DICTIONARY = 2 };

struct page {
    enum page_kind kind;
    int32_t raw_size, stored_size;
    uint32_t crc; /* of the stored bytes */
};

/* Where a chunk went. Its sizes include the page headers. */
struct stored_chunk {
    struct chunk_summary summary;
    int64_t offset, data_offset;
    int64_t raw_size, stored_size;
};

void add_page_header(struct text *out, const struct page *page, const struct chunk_summary *summary);
/* `chunks` has one for each column of each row group, in the order of the file. */
void add_footer(struct text *out, const struct parquet_column *columns, size_t column_count,
                const struct stored_chunk *chunks, size_t group_count);
