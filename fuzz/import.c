/*
 * A whole file, imported and then read by one of the reports or exports.
 *
 * Making a database takes several times as long as a small import, so the inputs share one, and each is
 * rolled back. Now and then one also goes into a new database.
 */
#include "fuzz.h"

#include <unistd.h>

#include "ingest/import.h"
#include "store/connection.h"

enum { INPUTS_FOR_EACH_NEW_DATABASE = 61 };

static const char *const rules[] = {
    "(SELECT samples FROM recordings) = (SELECT count(*) FROM samples)",
    "(SELECT samples FROM recordings) = (SELECT sum(samples) FROM events)",
    "NOT EXISTS (SELECT 1 FROM samples WHERE stack_id NOT IN (SELECT stack_id FROM stacks))",
    "(SELECT complete OR EXISTS (SELECT 1 FROM diagnostics) FROM recordings)",
};

struct shared {
    struct monitor monitor;
    struct transaction transaction;
    struct select checks[LENGTH(rules)];
};

static struct shared *shared_database(void)
{
    static struct shared shared; /* libFuzzer passes no context */
    if (shared.transaction.database)
        return &shared;
    AUTO_FREE char *path = scratch_path("shared.db");
    unlink(path);
    require_success(transaction_begin(&shared.transaction, path, CREATE_IF_MISSING, &shared.monitor));
    require_success(transaction_commit(&shared.transaction));
    require_success(database_run(shared.transaction.database, "PRAGMA journal_mode = MEMORY"));
    for (size_t i = 0; i < LENGTH(rules); i++)
        shared.checks[i] = select_rows(shared.transaction.database, "SELECT %s", rules[i]);
    return &shared;
}

static void require_consistent(struct shared *shared)
{
    for (size_t i = 0; i < LENGTH(rules); i++) {
        if (!select_next(&shared->checks[i]) || !select_integer(&shared->checks[i], 0))
            broken_rule(rules[i], __FILE__, __LINE__);
        sqlite3_reset(shared->checks[i].statement);
    }
}

/* Returns whether it was imported. */
static bool try_import(const char *path, const struct import_options *options)
{
    struct import_result result;
    struct error *error = import_recording(path, options, &result);
    bool imported = !error;
    REQUIRE(imported || starts_with(error->message, path)); /* no input makes the database fail */
    error_free(error);
    return imported;
}

static void read_back(struct database *database, size_t choice)
{
    struct session session = {.database = database};
    require_success(session_load(&session));
    consumer_run(choice % MAX(consumer_count(), 1), &session, &(struct arguments){0});
    session.database = NULL;
    session_close(&session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *path = scratch_file("input.data", data, size);
    AUTO_FREE char *new_path = scratch_path("new.db");
    AUTO_FREE char *binaries = scratch_path("binaries");
    struct shared *shared = shared_database();
    struct symbol_options symbols = {.binary_folders = {(const char *[]){binaries}, 1, 1}};
    struct import_options options = {.database_path = new_path,
                                     .transaction = &shared->transaction,
                                     .stitch_lbr = true,
                                     .symbols = &symbols,
                                     .monitor = &shared->monitor};
    size_t choice = 0;
    for (size_t i = 0; i < size; i++)
        choice += data[i];
    require_success(database_run(shared->transaction.database, "BEGIN"));
    bool imported = try_import(path, &options);
    if (imported) {
        require_consistent(shared);
        read_back(shared->transaction.database, choice);
    }
    require_success(database_run(shared->transaction.database, "ROLLBACK"));
    if (choice % INPUTS_FOR_EACH_NEW_DATABASE == 0) {
        options.transaction = NULL;
        REQUIRE(try_import(path, &options) == imported);
        REQUIRE((unlink(new_path) == 0) == imported);
    }
    return 0;
}
