#include "store/tables.h"

#include "base/parse.h"
#include "base/text.h"

struct table_info table_info(enum table table)
{
    static const struct table_info tables[TABLE_COUNT] = {
        [TABLE_DIAGNOSTICS] = {"_diagnostics", "id"},
        [TABLE_EVENTS] = {"_events", "id"},
        [TABLE_PROCESSES] = {"_processes", "id"},
        [TABLE_MAPPINGS] = {"_mappings", "id"},
        [TABLE_UNMAPPINGS] = {"_unmappings", "mapping_id"},
        [TABLE_BINARIES] = {"_binaries", "id"},
        [TABLE_CODE] = {"_code", "id"},
        [TABLE_LOCATIONS] = {"_locations", "id"},
        [TABLE_CALLERS] = {"_callers", "id"},
        [TABLE_STACKS] = {"_stacks", "id"},
        [TABLE_CONTEXTS] = {"_contexts", "id"},
        [TABLE_ACCESSES] = {"_accesses", "id"},
        [TABLE_AREAS] = {"_areas", "id"},
        [TABLE_SAMPLES] = {"_samples", "id"},
        [TABLE_FETCHES] = {"_fetches", "id"},
        [TABLE_EDGES] = {"_edges", "id"},
        [TABLE_BRANCH_STACKS] = {"_branch_stacks", "id"},
        [TABLE_NAMES] = {"_names", "id"},
        [TABLE_SOURCES] = {"_sources", "id"},
        [TABLE_INLINES] = {"_inlines", "code_id"},
        [TABLE_VARIABLES] = {"_variables", "binary_id"},
        [TABLE_FIELDS] = {"_fields", "type_id"},
    };
    return tables[table];
}

struct error *delete_recording(struct database *database, int64_t recording_id)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(database_runf(database, "DELETE FROM %s WHERE %s " IN_RECORDING, table_info(table).name,
                          table_info(table).id_column, ID_RANGE(recording_base(recording_id))));
    return database_runf(database, "DELETE FROM _recordings WHERE id = %lld", (long long)recording_id);
}

struct error *newest_recording(struct database *database, int64_t *recording_id)
{
    return database_integer(database, recording_id, "SELECT id FROM _recordings ORDER BY import_order DESC");
}

struct error *find_recording(struct database *database, const char *name_or_id, int64_t *recording_id)
{
    uint64_t id;
    if (!parse_unsigned(span_of(name_or_id), &id))
        id = 0;
    AUTO_TEXT name = {0};
    text_add_repaired(&name, span_of(name_or_id));
    TRY(database_integer(database, recording_id,
                         "SELECT id FROM _recordings WHERE name = %Q OR id = %lld ORDER BY name = %Q DESC",
                         text_string(&name), (long long)id, text_string(&name)));
    if (!*recording_id)
        return failure("%s: no recording has the name or id '%s'. `perfdb info` lists them", database->path,
                       name_or_id);
    int64_t hidden;
    TRY(database_integer(database, &hidden, "SELECT id FROM _recordings WHERE id = %lld AND id <> %lld",
                         (long long)id, (long long)*recording_id));
    if (hidden)
        monitor_warning(database->monitor, "%s is taken as a recording's name, though it is another's id.",
                        name_or_id);
    return NULL;
}
