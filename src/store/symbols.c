#include "store/symbols.h"

#include "store/chunks/repacking.h"
#include "store/schema.h"

struct error *forget_symbols(struct database *database, uint32_t recording_id, uint32_t binary)
{
    long long base = recording_base(recording_id);
    AUTO_FREE char *code =
        xformat("SELECT id FROM _code WHERE id " IN_RECORDING " AND binary_id = %u", ID_RANGE(base), binary);
    TRY(database_runf(
        database,
        "DELETE FROM _function_code WHERE id IN (SELECT id FROM _functions WHERE id " IN_RECORDING
        " AND binary_id = %u);"
        "DELETE FROM _functions WHERE id " IN_RECORDING " AND binary_id = %u",
        ID_RANGE(base), binary, ID_RANGE(base), binary));
    return database_runf(
        database,
        "DELETE FROM _sources WHERE id IN (%s); DELETE FROM _inlines WHERE code_id IN (%s);"
        "DELETE FROM _targets WHERE id IN (%s); DELETE FROM _uses WHERE region_id IN (%s);"
        "DELETE FROM _fields WHERE type_id IN (WITH RECURSIVE used (id) AS ("
        "SELECT type_id FROM _variables WHERE binary_id = %lld UNION "
        "SELECT inner_type_id FROM used JOIN _fields ON type_id = %lld + used.id) SELECT %lld + id FROM "
        "used);"
        "DELETE FROM _variables WHERE binary_id = %lld; DELETE FROM _aliases WHERE binary_id = %lld",
        code, code, code, code, base + binary, base, base, base + binary, base + binary);
}

struct error *pack_sources(struct database *database, uint32_t recording_id)
{
    return repack_table(database, recording_id, TABLE_SOURCES, &(struct repacking){0});
}

struct error *forget_unused_types(struct database *database, uint32_t recording_id)
{
    long long base = recording_base(recording_id);
    return database_runf(
        database,
        "DELETE FROM _types WHERE id " IN_RECORDING " AND id - %lld NOT IN ("
        "SELECT type_id FROM _targets WHERE id " IN_RECORDING " AND type_id UNION "
        "SELECT data_type_id FROM _variables WHERE binary_id " IN_RECORDING " AND data_type_id);"
        "DELETE FROM _leaves WHERE type_id " IN_RECORDING " AND type_id NOT IN (SELECT id FROM _types);"
        "DELETE FROM _members WHERE type_id " IN_RECORDING " AND type_id NOT IN (SELECT id FROM _types);"
        "DELETE FROM _uses WHERE region_id " IN_RECORDING
        " AND type_id + %lld NOT IN (SELECT id FROM _types)",
        ID_RANGE(base), base, ID_RANGE(base), ID_RANGE(base), ID_RANGE(base), ID_RANGE(base), ID_RANGE(base),
        base);
}

struct error *forget_block_names(struct database *database, uint32_t recording_id)
{
    long long base = recording_base(recording_id);
    return database_runf(database,
                         "DELETE FROM _sites WHERE id " IN_RECORDING
                         "; DELETE FROM _block_types WHERE id " IN_RECORDING,
                         ID_RANGE(base), ID_RANGE(base));
}

struct error *update_binary(struct database *database, uint32_t recording_id, uint32_t binary,
                            const struct binary_row *row)
{
    AUTO_TEXT source = {0};
    text_add_repaired(&source, span_of(row->symbols_from ? row->symbols_from : ""));
    return database_runf(
        database,
        "UPDATE _binaries SET symbols_from = %Q, symbols_rank = %d, unverified = %d, too_deep = %d, "
        "problem = %Q, field_problem = %Q, has_code = %d, modified_at = %lld WHERE id = %lld",
        row->symbols_from ? text_string(&source) : NULL, (int)row->symbols_rank, (int)row->unverified,
        (int)row->too_deep, row->problem, row->field_problem, (int)row->has_code, (long long)row->modified_at,
        recording_base(recording_id) + binary);
}

struct error *rename_binary(struct database *database, uint32_t recording_id, uint32_t binary,
                            const char *dso)
{
    AUTO_TEXT name = {0};
    text_add_repaired(&name, span_of(dso));
    return database_runf(database, "UPDATE _binaries SET dso = %Q, short_name = %Q WHERE id = %lld",
                         text_string(&name), base_name(text_string(&name)),
                         recording_base(recording_id) + binary);
}

struct error *update_area_bias(struct database *database, uint32_t recording_id, uint32_t area, uint64_t bias)
{
    return database_runf(database, "UPDATE _areas SET bias = %lld WHERE id = %lld", (long long)bias,
                         recording_base(recording_id) + area);
}

struct error *forget_diagnostic(struct database *database, uint32_t recording_id, uint32_t id)
{
    return database_runf(database, "DELETE FROM _diagnostics WHERE id = %lld",
                         recording_base(recording_id) + id);
}

struct error *last_type_id(struct database *database, uint32_t recording_id, uint32_t *id)
{
    long long base = recording_base(recording_id);
    int64_t last;
    TRY(database_integer(
        database, &last,
        "SELECT max((SELECT ifnull(max(type_id) & 0xffffffff, 0) FROM _fields WHERE type_id " IN_RECORDING
        "), "
        "(SELECT ifnull(max(type_id), 0) FROM _variables WHERE binary_id " IN_RECORDING "))",
        ID_RANGE(base), ID_RANGE(base)));
    *id = (uint32_t)last;
    return NULL;
}
