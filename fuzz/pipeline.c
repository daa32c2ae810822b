/*
 * A whole file, through processes, maps, stacks and symbols into rows. The database is made once and each
 * input is rolled back, which makes this much faster than the import target.
 */
#include "fuzz.h"

#include "ingest/pipeline.h"
#include "store/connection.h"

static struct transaction *shared_transaction(void)
{
    static const struct monitor monitor;
    static struct transaction transaction; /* libFuzzer passes no context */
    if (!transaction.database) {
        AUTO_FREE char *path = scratch_path("pipeline.db");
        require_success(transaction_begin(&transaction, path, CREATE_IF_MISSING, &monitor));
        require_success(database_run(transaction.database, "COMMIT; PRAGMA journal_mode = MEMORY"));
    }
    return &transaction;
}

static struct error *write_rows(struct reader *reader, const struct transaction *transaction)
{
 struct database *database = transaction->database;
    AUTO_FREE char *binaries = scratch_path("binaries");
    struct symbol_options symbols = {.binary_folders = {(const char *[]){binaries}, 1, 1}};
    struct pipeline_setup setup = {.reader = reader,
                                   .monitor = database->monitor,
                                   .symbols = &symbols,
                                   .transaction = transaction,
                                   .stitch_lbr = true};
    struct sample_totals totals;
    require_success(database_run(database, "BEGIN"));
    require_success(writer_create(database, 1, &setup.writer));
    struct error *error = pipeline_run(&setup, &totals);
    require_success(writer_flush(setup.writer));
    writer_destroy(&setup.writer);
    int64_t stored;
    require_success(database_integer(database, &stored, "SELECT count(*) FROM _samples"));
    REQUIRE(error || stored == totals.count);
    require_success(database_run(database, "ROLLBACK"));
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *path = scratch_file("input.data", data, size);
    struct transaction *transaction = shared_transaction();
    struct diagnostics diagnostics = {0};
    struct reader reader;
    struct error *error = reader_open(&reader, path, &diagnostics, transaction->database->monitor);
    error_free(error ? error : write_rows(&reader, transaction));
    reader_close(&reader);
    diagnostics_free(&diagnostics);
    return 0;
}
