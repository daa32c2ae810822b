/* A whole file, read as far as records in time order: header, features, packing and framing. */
#include "fuzz.h"

#include "perfdata/reader.h"

static struct error *read_all(struct reader *reader)
{
    for (;;) {
        struct timed_record timed;
        TRY(reader_next(reader, &timed));
        if (!timed.record.type)
            break;
        REQUIRE(timed.record.type <= RECORD_LAST_OF_KERNEL);
        REQUIRE(timed.record.type != RECORD_SAMPLE || timed.event);
        REQUIRE(cursor_left(&timed.record.body) <= RECORD_MAX_SIZE - RECORD_HEADER_SIZE);
    }
    touch_string(reader->header.features.hostname);
    AUTO_TEXT digest = {0};
    return reader_digest(reader, &digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *path = scratch_file("input.data", data, size);
    struct monitor monitor = {0};
    struct diagnostics diagnostics = {0};
    struct reader reader;
    struct error *error = reader_open(&reader, path, &diagnostics, &monitor);
    if (!error)
        error = read_all(&reader);
    REQUIRE(!error || error->kind == ERROR_FAILED);
    error_free(error);
    reader_close(&reader);
    diagnostics_free(&diagnostics);
    return 0;
}
