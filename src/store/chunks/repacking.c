#include "store/chunks/repacking.h"

#include "store/chunks/columns.h"
#include "store/reader.h"

static struct error *pack_batch(struct column_reader *reader, size_t batch)
{
    TRY(columns_fetch(reader, batch));
    for (uint32_t left = reader->count ? reader->wanted : 0; left; left &= left - 1) {
        size_t column = (size_t)__builtin_ctz(left);
        struct stored_chunk chunk = pack_chunk(&reader->packing, reader->values[column], reader->count,
                                               null_of(&stored_table(reader->table)->columns[column]));
        struct select insert = select_rows(
            reader->database,
            "INSERT INTO _chunks (id, min, max, data) VALUES (%lld, nullif(%lld, ?1), nullif(%lld, ?1), ?2)",
            reader->base + chunk_id(reader->table, batch, column), (long long)chunk.min,
            (long long)chunk.max);
        sqlite3_bind_int64(insert.statement, 1, (int64_t)UNKNOWN);
        sqlite3_bind_blob(insert.statement, 2, chunk.data.text, (int)chunk.data.length, SQLITE_STATIC);
        select_next(&insert);
        TRY(select_end(&insert));
    }
    return NULL;
}

struct error *repack_table(struct database *database, uint32_t recording_id, enum table table,
                           struct repacking *progress)
{
    CLEANUP(column_reader_free)
    struct column_reader reader = {database, recording_base(recording_id), table,
                                   .wanted = packed_columns(table)};
    if (!reader.wanted)
        return NULL;
    size_t count;
    TRY(store_count((struct table_source){database, recording_id, NULL}, table, &count));
    long long first = reader.base + chunk_id(table, 0, 0);
    TRY(database_runf(database, "DELETE FROM _chunks WHERE id >= %lld AND id < %lld", first,
                      first + CHUNK_IDS_PER_TABLE));
    for (size_t batch = 0; batch * BATCH_ROWS < count; batch++) {
        TRY(progress->stage ? monitor_progress(database->monitor, progress->stage,
                                               (uint64_t)progress->samples, (uint64_t)progress->all_samples)
                            : monitor_check(database->monitor));
        TRY(pack_batch(&reader, batch));
        progress->samples += table == TABLE_SAMPLES ? (int64_t)reader.count : 0;
    }
    return NULL;
}
