/*
 * The floor of an import: floor DATABASE SCRATCH
 *
 * Reads all rows of DATABASE into memory, and prints the seconds that SQLite alone then needs to insert them
 * into the new database SCRATCH and to commit. It uses the importer's own statements, on one thread.
 */
#include <stdio.h>
#include <time.h>

#include "store/inserter.h"
#include "store/transaction.h"
#include "store/user_sql.h"
#include "store/writer.h"

enum { BATCH_ROWS = 1024 };

struct batches {
    struct row_batch *items;
    size_t count, capacity;
};

static struct row next_row(struct batches *batches, enum table table, size_t columns)
{
    if (!batches->count || vec_last(batches)->table != table || vec_last(batches)->row_count == BATCH_ROWS)
        vec_push(batches, (struct row_batch){.table = table,
                                             .column_count = columns,
                                             .values = xcalloc(BATCH_ROWS * columns, sizeof(int64_t)),
                                             .types = xcalloc(BATCH_ROWS, columns)});
    struct row_batch *batch = vec_last(batches);
    size_t first = batch->row_count++ * columns;
    return (struct row){batch->values + first, batch->types + first, batch};
}

static struct error *load(struct database *database, enum table table, struct batches *batches)
{
    struct select rows = select_rows(database, "SELECT * FROM %s", table_info(table).name);
    int columns = sqlite3_column_count(rows.statement);
    while (select_next(&rows)) {
        struct row row = next_row(batches, table, (size_t)columns);
        for (int i = 0; i < columns; i++) {
            struct value value = column_value(rows.statement, i);
            if (value.type >= VALUE_TEXT)
                put_bytes(&row, value.type == VALUE_TEXT ? CELL_TEXT : CELL_BLOB, value.text.text,
                          value.text.length);
            else
                put_if(&row, value.type == VALUE_INTEGER, value.integer);
        }
    }
    return select_end(&rows);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static struct error *measure(const char *source, const char *scratch, struct batches *batches)
{
    static const struct monitor silent;
    struct database *database;
    TRY(database_open(source, &silent, &database));
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(load(database, table, batches));
    database_close(database);
    double start = now();
    struct transaction transaction;
    struct inserter inserter;
    TRY(transaction_begin(&transaction, scratch, CREATE_IF_MISSING, &silent));
    TRY(inserter_init(&inserter, transaction.database));
    vec_each (batch, batches)
        TRY(inserter_write(&inserter, batch));
    TRY(inserter_finish(&inserter));
    inserter_deinit(&inserter);
    TRY(transaction_commit(&transaction));
    transaction_end(&transaction);
    printf("%.4f\n", now() - start);
    return NULL;
}

int main(int count, char **words)
{
    struct batches batches = {0};
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct error *error =
        count == 3 ? measure(words[1], words[2], &batches) : usage_error("usage: floor DATABASE SCRATCH");
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error != NULL;
}
