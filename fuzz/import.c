/* A whole file, imported into a new database, and then read by one of the reports or exports. */
#include "fuzz.h"

#include <unistd.h>

#include "ingest/import.h"
#include "store/connection.h"

static void require_consistent(const char *path)
{
    static const char *const rules[] = {
        "(SELECT samples FROM recordings) = (SELECT count(*) FROM samples)",
        "(SELECT samples FROM recordings) = (SELECT sum(samples) FROM events)",
        "NOT EXISTS (SELECT 1 FROM samples WHERE stack_id NOT IN (SELECT stack_id FROM stacks))",
        "(SELECT complete OR EXISTS (SELECT 1 FROM diagnostics) FROM recordings)",
    };
    struct monitor monitor = {0};
    struct database *database;
    require_success(database_open(path, &monitor, &database));
    for (size_t i = 0; i < LENGTH(rules); i++) {
        int64_t holds;
        require_success(database_integer(database, &holds, "SELECT %s", rules[i]));
        if (!holds)
            broken_rule(rules[i], __FILE__, __LINE__);
    }
    database_close(&database);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *path = scratch_file("input.data", data, size);
    AUTO_FREE char *database_path = scratch_path("import.db");
    AUTO_FREE char *binaries = scratch_path("binaries");
    struct symbol_options symbols = {.binary_folders = {(const char *[]){binaries}, 1, 1}};
    struct import_options options = {.database_path = database_path,
                                     .stitch_lbr = true,
                                     .symbols = &symbols,
                                     .monitor = &(struct monitor){0}};
    struct import_result result;
    unlink(database_path);
    struct error *error = import_recording(path, &options, &result);
    if (error) {
        REQUIRE(starts_with(error->message, path)); /* no input makes the database fail */
        REQUIRE(access(database_path, F_OK) != 0);
        error_free(error);
        return 0;
    }
    require_consistent(database_path);
    size_t choice = 0;
    for (size_t i = 0; i < size; i++)
        choice += data[i];
    size_t count = consumer_count();
    if (count)
        consumer_run(choice % count, database_path, &(struct arguments){0});
    return 0;
}
