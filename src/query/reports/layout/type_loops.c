#include "query/reports/layout/type_loops.h"

#include "model/data.h"
#include "model/loop_fields.h"
#include "query/engine/scan.h"
#include "query/notes.h"

/* A region of code/uses.h, in one recording. */
struct hot_loop {
    struct loop_key {
        const struct tables *tables;
        uint64_t region;
    } key;
    uint32_t code; /* of its first sample */
    uint64_t samples;
    sum_t weight;
};

struct listing {
    const struct tables *tables;
    enum weight weight;
    struct interner loops;
    sum_t whole;
};

static struct error *begin(void *context, const struct selected_recording *recording)
{
    ((struct listing *)context)->tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, CODE_TABLES));
    return dataset_load(recording->dataset, DATA_TABLES | TABLE_BIT(TABLE_USES));
}

static struct error *add_rows(void *context, const struct batch *batch)
{
    struct listing *listing = context;
    batch_each (row, batch) {
        uint32_t code = code_of_access(listing->tables, batch->fields[FIELD(access)][row],
                                       batch->fields[FIELD_INSTRUCTION][row]);
        struct loop_key key = {listing->tables, vec_at(&listing->tables->targets, code)->region};
        struct hot_loop *loop = intern_item(&listing->loops, struct hot_loop, &key, NULL);
        loop->code = loop->samples++ || !key.region ? loop->code : code;
        loop->weight += weight_of(listing->weight, batch, row);
        listing->whole += weight_of(listing->weight, batch, row);
    }
    return NULL;
}

static int heaviest_first(const void *loops, uint32_t a, uint32_t b)
{
    return COMPARE(interned(loops, struct hot_loop, b)->weight, interned(loops, struct hot_loop, a)->weight)
               ?: COMPARE(a, b);
}

static void write_loop(const struct listing *listing, const struct hot_loop *loop, const char *type,
                       struct result *result)
{
    const struct tables *tables = loop->key.tables;
    const struct source_row *source = vec_at(&tables->sources, loop->code);
    AUTO_TEXT names = {0};
    struct loop_fields fields = {0};
    for (uint32_t id = 1; id < tables->types.count; id++)
        fields =
            tables->types.items[id].name == type ? find_loop_fields(tables, loop->code, id, &names) : fields;
    struct value values[] = {text_value(name_at(tables, source->symbol)),
                             text_value(name_at(tables, source->outer_file)),
                             count_if(source->outer_line, source->outer_line),
                             text_value(names.count ? text_string(&names) : NULL),
                             count_if(fields.bytes, fields.bytes),
                             count_if(fields.bytes, fields.lines),
                             count_value(loop->samples),
                             ratio_value(loop->weight, listing->whole)};
    result_add_values(result, values, LENGTH(values));
    result_send(result);
}

static void listing_free(struct listing *listing)
{
    interner_free(&listing->loops);
}

struct error *write_type_loops(const struct selection *selection, const char *type, struct row_sink *sink)
{
    static const struct column columns[] = {{"symbol", STYLE_PLAIN, 0},     {"file", STYLE_PATH, 1},
                                            {"line", STYLE_PLAIN, 1},       {"members", STYLE_PLAIN, 0},
                                            {"used_bytes", STYLE_COUNT, 2}, {"used_lines", STYLE_COUNT, 2},
                                            {"samples", STYLE_COUNT, 3},    {"share", STYLE_SHARE, 0}};
    CLEANUP(listing_free)
    struct listing listing = {.weight = has_latencies(selection) ? WEIGHT_COST : WEIGHT_PERIOD};
    TRY(scan_for((struct consumer){selection, DATA_FIELDS | weight_fields(WEIGHT_COST), NEEDS(access), begin,
                                   .add_in_order = add_rows, .context = &listing}));
    AUTO_VEC struct ranking ids = {0};
    size_t available =
        rank_all(&ids, listing.loops.count, selection->question->limit, heaviest_first, &listing.loops);
    struct result result = result_for(selection->question, sink);
    result.basis = basis_of(selection);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (id, &ids)
        write_loop(&listing, interned(&listing.loops, struct hot_loop, *id), type, &result);
    return result_end(&result, available);
}
