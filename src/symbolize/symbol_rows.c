#include "symbolize/symbol_rows.h"

#include "store/function_code.h"
#include "store/reader.h"
#include "store/symbols.h"
#include "symbolize/data_rows.h"
#include "symbols/side_files.h"

struct storing {
    struct database *database;
    uint32_t recording_id;
    struct name_writer names;
    size_t function_count;
    struct code_packer packer;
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
    const struct resolution *r = &binary->resolution;
    bool loses_more = r->rank == binary->stored.symbols_rank && r->problem && !binary->stored.problem;
    /* A runtime's list that was read before is better evidence than a library that happens to fit. */
    bool was_generated = r->identity.kind == BINARY_MOVED && !r->is_generated &&
                         binary->stored.symbols_rank && ends_with(binary->stored.dso ?: "", ".map");
    return r->rank != RANK_NONE && r->rank >= binary->stored.symbols_rank && !loses_more && !was_generated;
}

static void count_problems(struct storing *s, const struct binary_row *binary)
{
    diagnose(&s->diagnostics,
             binary->symbols_rank ? DIAGNOSTIC_DEBUG_INFO_UNUSABLE : DIAGNOSTIC_BINARY_MISSING,
             binary->problem != NULL);
    diagnose(&s->diagnostics, DIAGNOSTIC_BINARY_UNVERIFIED, binary->unverified);
    diagnose(&s->diagnostics, DIAGNOSTIC_INLINES_TOO_DEEP, binary->too_deep);
}

static const char *field_problem_of(const struct stored_binary *binary)
{
    unsigned machine = binary->resolution.machine;
    return binary->data.was_analysed         ? "unknown_type"
           : machine && machine != EM_X86_64 ? "other_architecture"
                                             : "no_debug_info";
}

/* Code that lies where a library lay goes by the library's name only once it has proved to be the library's.
 */
static struct error *store_verdict(struct storing *s, const struct stored_binary *binary,
                                   bool stays_as_stored)
{
    const struct resolution *r = &binary->resolution;
    AUTO_FREE char *list = jit_list_path(r->identity.pid);
    bool is_generated = stays_as_stored ? same_text(binary->stored.dso, list) : r->is_generated;
    diagnose(&s->diagnostics, DIAGNOSTIC_LIBRARY_TEXT_DEDUCED, is_generated ? 0 : binary->stored.samples);
    return rename_binary(s->database, s->recording_id, r->id, is_generated ? list : r->identity.path);
}

static struct error *store_findings(struct storing *s, const struct stored_binary *binary)
{
    const struct resolution *r = &binary->resolution;
    bool has_names = binary->stored.symbols_rank != RANK_NONE;
    struct binary_row found = {.symbols_from = r->symbols_from,
                               .symbols_rank = r->rank,
                               .unverified = r->unverified,
                               .too_deep = r->source.too_deep,
                               .problem = r->problem,
                               .field_problem = field_problem_of(binary),
                               .has_code = binary->functions.is_readable,
                               .modified_at = r->modified_at};
    count_problems(s, has_names && !replaces(binary) ? &binary->stored : &found);
    if (r->identity.kind == BINARY_MOVED)
        TRY(store_verdict(s, binary, has_names && !replaces(binary)));
    if (has_names && !replaces(binary))
        return NULL;
    if (has_names)
        TRY(forget_symbols(s->database, s->recording_id, r->id));
    TRY(update_binary(s->database, s->recording_id, r->id, &found));
    vec_each (area, &r->areas)
        if (area->is_placed)
            TRY(update_area_bias(s->database, s->recording_id, area->id, area->bias));
    return NULL;
}

static uint32_t stored_name(const struct naming *naming, uint32_t name)
{
    if (name && !naming->stored_ids[name])
        naming->stored_ids[name] =
            write_name(&naming->storing->names, string_pool_text(&naming->resolution->names, name));
    return naming->stored_ids[name];
}

/* Each function's position is where it called the one inlined in it. Returns that of the outermost. */
static struct source_position write_inlines(const struct naming *naming, uint32_t code_id,
                                            const struct source_query *query)
{
    struct source_position position = query->position;
    uint32_t site = query->site;
    for (uint32_t level = 1; site; level++) {
        const struct inline_site *inlined = &naming->resolution->source.sites.items[site - 1];
        struct inline_row row = {
            .level = level, .symbol = stored_name(naming, inlined->name), .line = position.line};
        row.file = stored_name(naming, position.file);
        store_row(naming->storing->names.writer, TABLE_INLINES, code_id, &row);
        position = inlined->call;
        site = inlined->outer;
    }
    return position;
}

static void write_source(const struct naming *naming, const struct source_query *query)
{
    const struct code_request *code = &naming->resolution->code.items[query->tag];
    struct source_position outer = write_inlines(naming, code->id, query);
    struct source_row row = {.symbol = stored_name(naming, query->function),
                             .line = query->position.line,
                             .outer_line = outer.line,
                             .dso_addr = known_if(naming->resolution->has_elf_addresses, code->address),
                             .symbol_offset = known_if(code->name, code->symbol_offset)};
    row.file = stored_name(naming, query->position.file);
    row.outer_file = stored_name(naming, outer.file);
    store_row(naming->storing->names.writer, TABLE_SOURCES, code->id, &row);
}

static void write_aliases(const struct naming *naming)
{
    const struct resolution *r = naming->resolution;
    CLEANUP(string_pool_free) struct string_pool written = {0}; /* static functions may share a name */
    vec_each (alias, &r->aliases) {
        AUTO_TEXT repaired = {0};
        text_add_repaired(&repaired, span_of(string_pool_text(&r->names, alias->alias)));
        uint32_t known = written.table.count;
        if (string_pool_id(&written, text_string(&repaired)) > known)
            store_row(naming->storing->names.writer, TABLE_ALIASES, r->id,
                      &(struct alias_row){.symbol = stored_name(naming, alias->name),
                                          .alias = text_string(&repaired)});
    }
}

static void write_functions(const struct naming *naming, const struct sampled_functions *functions)
{
    struct storing *s = naming->storing;
    vec_each (function, &functions->list) {
        uint32_t id = (uint32_t)++s->function_count;
        vec_each (run, &function->code.runs)
            run->file = stored_name(naming, run->file);
        vec_each (site, &function->code.sites)
            site->symbol = stored_name(naming, site->symbol);
        struct function_row row = {naming->resolution->id, stored_name(naming, function->name),
                                   function->address, function->offset, naming->resolution->machine};
        store_row(s->names.writer, TABLE_FUNCTIONS, id, &row);
        store_function_code(s->names.writer, id, pack_function_code(&s->packer, &function->code));
    }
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
    for (size_t i = 0; i < binaries->count; i++) {
        if (namings[i].resolution) {
            write_aliases(&namings[i]);
            write_functions(&namings[i], &binaries->items[i].functions);
        }
        free(namings[i].stored_ids);
    }
}

static void storing_free(struct storing *s)
{
    name_writer_free(&s->names);
    code_packer_free(&s->packer);
    diagnostics_free(&s->diagnostics);
}

struct error *store_symbols(struct database *database, uint32_t recording_id,
                            const struct stored_binaries *binaries)
{
    CLEANUP(storing_free) struct storing s = {.database = database, .recording_id = recording_id};
    vec_each (binary, binaries)
        TRY(store_findings(&s, binary));
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        if (diagnostic_traits(diagnostic_code(code)) & TRAIT_OF_SYMBOLS)
            TRY(forget_diagnostic(database, recording_id, code + 1));
    CLEANUP(data_writer_free) struct data_writer data = {.names = &s.names};
    TRY(data_writer_start(&data, database, recording_id));
    TRY(store_count((struct table_source){database, recording_id, NULL}, TABLE_FUNCTIONS, &s.function_count));
    TRY(name_writer_start(&s.names, database, recording_id));
    write_sources(&s, binaries);
    vec_each (binary, binaries)
        if (replaces(binary))
            write_data(&data, &binary->resolution, &binary->data);
    write_diagnostics(&s.diagnostics, s.names.writer);
    TRY(writer_flush(s.names.writer));
    return pack_sources(database, recording_id);
}
