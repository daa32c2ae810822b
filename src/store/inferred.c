#include "store/inferred.h"

#include "store/chunks/repacking.h"
#include "store/reader.h"
#include "store/schema.h"
#include "store/symbols.h"
#include "store/writer.h"

static struct error *add_code(struct database *database, uint32_t recording_id,
                              const struct inferred_rows *rows)
{
    size_t count;
    TRY(store_count((struct table_source){database, recording_id, NULL}, TABLE_CODE, &count));
    vec_each (code, &rows->code)
        TRY(database_runf(
            database, "INSERT INTO _code (id, binary_id, offset, is_return) VALUES (%lld, %u, %lld, 0)",
            recording_base(recording_id) + (long long)++count, code->binary, (long long)code->offset));
    return repack_table(database, recording_id, TABLE_CODE, &(struct repacking){0});
}

static struct error *add_accesses(struct database *database, uint32_t recording_id,
                                  const struct inferred_rows *rows, size_t *earlier)
{
    CLEANUP(writer_destroy) struct writer *writer = NULL;
    CLEANUP(diagnostics_free) struct diagnostics doubts = {0};
    TRY(store_count((struct table_source){database, recording_id, NULL}, TABLE_ACCESSES, earlier));
    TRY(forget_diagnostic(database, recording_id, DIAGNOSTIC_BLAME_IN_DOUBT + 1));
    TRY(writer_create(database, recording_id, &writer));
    for (size_t i = 0; i < rows->accesses.count; i++)
        store_row(writer, TABLE_ACCESSES, (uint32_t)(*earlier + i + 1), &rows->accesses.items[i]);
    diagnose(&doubts, DIAGNOSTIC_BLAME_IN_DOUBT, rows->in_doubt);
    write_diagnostics(&doubts, writer);
    return writer_flush(writer);
}

struct error *store_inferred_rows(struct database *database, uint32_t recording_id,
                                  const struct inferred_rows *rows)
{
    long long base = recording_base(recording_id);
    size_t earlier;
    AUTO_VEC VEC(long long) of_event = {0};
    TRY(add_code(database, recording_id, rows));
    TRY(add_accesses(database, recording_id, rows, &earlier));
    vec_each (sample, &rows->samples) {
        vec_extend(&of_event, (size_t)sample->event + 1);
        of_event.items[sample->event]++;
        TRY(database_runf(database, "UPDATE _samples SET access_id = %lld WHERE id = %lld",
                          (long long)earlier + sample->access, base + sample->id));
    }
    for (size_t event = 1; event < of_event.count; event++)
        TRY(database_runf(database,
                          "UPDATE _events SET inferred_samples = nullif(ifnull(inferred_samples, 0) + %lld, "
                          "0) WHERE id = %lld",
                          of_event.items[event], base + (long long)event));
    TRY(database_runf(database, "UPDATE _recordings SET has_inferred = 1 WHERE id = %u", recording_id));
    return repack_table(database, recording_id, TABLE_SAMPLES, &(struct repacking){0});
}
