#include "ingest/symbol_rows.h"

#include "perfdata/diagnostics.h"

struct storing {
    struct database *database;
    long long base;
    struct writer *writer;
    struct string_pool names; /* its ids are those of _names */
    uint32_t type_count;
    struct diagnostics diagnostics;
};

/* One binary's names, on their way into the recording's. */
struct naming {
    struct storing *storing;
    const struct resolution *resolution;
    uint32_t *stored_ids;
};

static bool replaces(const struct stored_binary *binary)
{
    return binary->resolution.rank != RANK_NONE && binary->resolution.rank >= binary->stored_rank;
}

static struct error *load_names(struct storing *s)
{
    struct select rows =
        select_rows(s->database, "SELECT ifnull(name, '') FROM _names WHERE id " IN_RECORDING " ORDER BY id",
                    ID_RANGE(s->base));
    while (select_next(&rows))
        string_pool_id(&s->names, select_text(&rows, 0));
    TRY(select_end(&rows));
    int64_t types;
    TRY(database_integer(
        s->database, &types,
        "SELECT max((SELECT ifnull(max(type_id) & 0xffffffff, 0) FROM _fields WHERE type_id " IN_RECORDING
        "), "
        "(SELECT ifnull(max(type_id), 0) FROM _variables WHERE binary_id " IN_RECORDING "))",
        ID_RANGE(s->base), ID_RANGE(s->base)));
    s->type_count = (uint32_t)types;
    return NULL;
}

static struct error *forget_binary(struct storing *s, uint32_t id)
{
    char *code = allocated(sqlite3_mprintf(
        "SELECT id FROM _code WHERE id " IN_RECORDING " AND binary_id = %u", ID_RANGE(s->base), id));
    struct error *error =
        database_runf(s->database,
                      "DELETE FROM _sources WHERE id IN (%s); DELETE FROM _inlines WHERE code_id IN (%s);"
                      "DELETE FROM _fields WHERE type_id IN (WITH RECURSIVE used (id) AS (SELECT type_id "
                      "FROM _variables WHERE binary_id = %lld "
                      "UNION SELECT inner_type_id FROM used JOIN _fields ON type_id = %lld + used.id) SELECT "
                      "%lld + id FROM used);"
                      "DELETE FROM _variables WHERE binary_id = %lld",
                      code, code, s->base + id, s->base, s->base, s->base + id);
    sqlite3_free(code);
    return error;
}

static struct error *update_binary(struct storing *s, uint32_t id, const struct stored_binary *binary)
{
    const struct resolution *r = &binary->resolution;
    if (!replaces(binary) && binary->stored_rank != RANK_NONE)
        return NULL;
    if (binary->stored_rank != RANK_NONE)
        TRY(forget_binary(s, id));
    AUTO_TEXT source = {0};
    text_add_repaired(&source, span_of(r->symbols_from ? r->symbols_from : ""));
    TRY(database_runf(s->database,
                      "UPDATE _binaries SET symbols_from = %Q, symbols_rank = %d, unverified = %d, "
                      "too_deep = %d, problem = %Q WHERE id = %lld",
                      r->symbols_from ? text_string(&source) : NULL, r->rank, r->unverified,
                      r->source.too_deep, r->rank ? NULL : r->problem, s->base + id));
    vec_each (area, &r->areas)
        if (area->is_placed)
            TRY(database_runf(s->database, "UPDATE _areas SET bias = %lld WHERE id = %lld",
                              (long long)area->bias, s->base + area->id));
    return NULL;
}

static uint32_t stored_name(const struct naming *naming, uint32_t name)
{
    if (name && !naming->stored_ids[name]) {
        struct storing *s = naming->storing;
        AUTO_TEXT repaired = {0};
        text_add_repaired(&repaired, span_of(string_pool_text(&naming->resolution->names, name)));
        uint32_t known = s->names.table.count;
        naming->stored_ids[name] = string_pool_id(&s->names, text_string(&repaired));
        if (naming->stored_ids[name] > known) {
            struct row row = writer_row(s->writer, TABLE_NAMES, naming->stored_ids[name]);
            put_text(&row, text_string(&repaired));
        }
    }
    return naming->stored_ids[name];
}

static void put_position(struct row *row, const struct naming *naming, struct source_position position)
{
    put_nonzero(row, stored_name(naming, position.file));
    put_nonzero(row, position.line);
}

/* Each function's position is where it called the one inlined in it. Returns that of the outermost. */
static struct source_position write_inlines(const struct naming *naming, uint32_t code_id,
                                            const struct source_query *query)
{
    struct source_position position = query->position;
    uint32_t site = query->site;
    for (int level = 1; site; level++) {
        const struct inline_site *inlined = &naming->resolution->source.sites.items[site - 1];
        struct row row = writer_row(naming->storing->writer, TABLE_INLINES, code_id);
        put_integer(&row, level);
        put_nonzero(&row, stored_name(naming, inlined->name));
        put_position(&row, naming, position);
        position = inlined->call;
        site = inlined->outer;
    }
    return position;
}

static void write_source(const struct naming *naming, const struct source_query *query)
{
    const struct code_request *code = &naming->resolution->code.items[query->tag];
    struct source_position outer = write_inlines(naming, code->id, query);
    struct row row = writer_row(naming->storing->writer, TABLE_SOURCES, code->id);
    put_nonzero(&row, stored_name(naming, query->function));
    put_if(&row, naming->resolution->has_elf_addresses, (int64_t)code->address);
    put_position(&row, naming, query->position);
    put_position(&row, naming, outer);
    put_if(&row, code->name, (int64_t)code->symbol_offset);
}

struct pending_source {
    const struct naming *naming;
    const struct source_query *query;
};

/* Rows go in by rising id across all binaries, which lets SQLite append them. */
static void write_sources(struct storing *s, const struct stored_binaries *binaries)
{
    AUTO_FREE struct naming *namings = xcalloc(binaries->count, sizeof *namings);
    AUTO_VEC VEC(struct pending_source) by_code = {0};
    for (size_t i = 0; i < binaries->count; i++) {
        const struct resolution *r = &binaries->items[i].resolution;
        if (!replaces(&binaries->items[i]))
            continue;
        namings[i] = (struct naming){s, r, xcalloc((size_t)r->names.table.count + 1, sizeof(uint32_t))};
        vec_each (query, &r->source.queries) {
            vec_extend(&by_code, (size_t)r->code.items[query->tag].id + 1);
            by_code.items[r->code.items[query->tag].id] = (struct pending_source){&namings[i], query};
        }
    }
    vec_each (pending, &by_code)
        if (pending->query)
            write_source(pending->naming, pending->query);
    for (size_t i = 0; i < binaries->count; i++)
        free(namings[i].stored_ids);
}

static void write_data(struct storing *s, uint32_t binary_id, const struct resolution *r)
{
    vec_each (typed, &r->layout.variables) {
        const struct symbol *variable = symbol_table_find(&r->variables, typed->address);
        if (!variable || variable->start != typed->address)
            continue;
        AUTO_FREE char *name = demangle(variable->name);
        struct row row = writer_row(s->writer, TABLE_VARIABLES, binary_id);
        put_word(&row, variable->start);
        put_word(&row, variable->end - variable->start);
        put_text(&row, name);
        put_nonzero(&row, typed->type ? s->type_count + typed->type : 0);
    }
    vec_each (field, &r->layout.fields) {
        struct row row = writer_row(s->writer, TABLE_FIELDS, s->type_count + field->type);
        put_word(&row, field->start);
        put_word(&row, field->size);
        put_nonzero(&row, field->stride);
        put_text(&row, field->name);
        put_nonzero(&row, field->inner ? s->type_count + field->inner : 0);
    }
    s->type_count += r->layout.type_count;
}

static struct error *count_problems(struct storing *s)
{
    TRY(diagnostics_forget_symbols(s->database, s->base));
    struct select row = select_rows(
        s->database,
        "SELECT count(problem), sum(unverified), sum(too_deep) FROM _binaries WHERE id " IN_RECORDING,
        ID_RANGE(s->base));
    if (select_next(&row)) {
        diagnose(&s->diagnostics, DIAGNOSTIC_BINARY_MISSING, (uint64_t)select_integer(&row, 0));
        diagnose(&s->diagnostics, DIAGNOSTIC_BINARY_UNVERIFIED, (uint64_t)select_integer(&row, 1));
        diagnose(&s->diagnostics, DIAGNOSTIC_INLINES_TOO_DEEP, (uint64_t)select_integer(&row, 2));
    }
    return select_end(&row);
}

static void storing_free(struct storing *s)
{
    writer_destroy(s->writer);
    string_pool_free(&s->names);
    diagnostics_free(&s->diagnostics);
}

struct error *store_symbols(struct database *database, long long base, const struct stored_binaries *binaries)
{
    CLEANUP(storing_free) struct storing s = {.database = database, .base = base};
    for (uint32_t id = 1; id <= binaries->count; id++)
        TRY(update_binary(&s, id, &binaries->items[id - 1]));
    TRY(load_names(&s));
    TRY(count_problems(&s));
    TRY(writer_create(database, base, &s.writer));
    write_sources(&s, binaries);
    for (uint32_t id = 1; id <= binaries->count; id++)
        if (replaces(&binaries->items[id - 1]))
            write_data(&s, id, &binaries->items[id - 1].resolution);
    diagnostics_write(&s.diagnostics, s.writer);
    return writer_flush(s.writer);
}
