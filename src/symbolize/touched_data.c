#include "symbolize/touched_data.h"

#include "model/data.h"
#include "store/chunks/sample_reader.h"
#include "symbolize/seen_calls.h"

/* An instruction is hot if it has this part of the accesses. */
enum { HOT_PART = 1000 };

struct placed_area {
    const struct symbol_table *variables; /* NULL: it has none */
    bool *is_touched;                     /* by variable */
    uint64_t bias;
};

struct touching {
    VEC(bool *) variables_of_binary;
    VEC(struct placed_area) areas;
    VEC(struct event_row) events;
    VEC(struct access_row) accesses;
    VEC(bool) is_exact;  /* by context */
    VEC(uint32_t) code;  /* its accesses */
    VEC(bool) stackless; /* by code */
    uint64_t total;
    bool has_measured;
};

static void place_areas(struct touching *t, const struct resolution *resolution)
{
    vec_push(&t->variables_of_binary,
             xcalloc(resolution->areas.count ? resolution->variables.symbols.count : 0, sizeof(bool)));
    vec_each (area, &resolution->areas) {
        if (!area->is_placed || !resolution->variables.symbols.count)
            continue;
        vec_extend(&t->areas, (size_t)area->id + 1);
        t->areas.items[area->id] =
            (struct placed_area){&resolution->variables, *vec_last(&t->variables_of_binary), area->bias};
    }
    if (resolution->rank >= RANK_TYPES && resolution->code.count)
        vec_extend(&t->code, (size_t)vec_last(&resolution->code)->id + 1);
    vec_extend(&t->stackless, t->code.count);
}

static void add_context(void *context, uint32_t id, const void *stored)
{
    struct touching *t = context;
    const struct context_row *row = stored;
    vec_extend(&t->is_exact, (size_t)id + 1);
    t->is_exact.items[id] = has_exact_ip(vec_at(&t->events, row->event), row);
}

static void touch(struct touching *t, const struct batch *batch)
{
    for (size_t row = 0; t->areas.count && row < batch->count; row++) {
        const struct placed_area *area = vec_at(&t->areas, batch->fields[FIELD(area)][row]);
        const struct symbol *variable =
            area->variables ? symbol_table_find(area->variables, batch->fields[FIELD(addr)][row] - area->bias)
                            : NULL;
        if (variable)
            area->is_touched[variable - area->variables->symbols.items] = true;
    }
    for (size_t row = 0; t->code.count && row < batch->count; row++) {
        uint64_t access = batch->fields[FIELD(access)][row];
        uint32_t blamed = vec_at(&t->accesses, access)->code;
        bool is_told = blamed || (access && *vec_at(&t->is_exact, batch->fields[FIELD(context)][row]));
        *vec_at(&t->code, blamed ?: batch->fields[FIELD(code)][row]) += is_told;
        t->total += is_told;
        t->has_measured |= is_told && !blamed;
        *vec_at(&t->stackless, batch->fields[FIELD(code)][row]) |=
            access && !batch->fields[FIELD(stack)][row];
    }
}

static struct error *read_samples(struct touching *t, struct table_source source,
                                  const struct recording_row *recording)
{
    uint64_t fields = (t->areas.count ? NEEDS(area) | NEEDS(addr) : 0) |
                      (t->code.count ? NEEDS(code) | NEEDS(access) | NEEDS(context) | NEEDS(stack) : 0);
    bool has_accesses = false;
    TRY(store_load(source, TABLE_EVENTS, &t->events));
    vec_each (event, &t->events)
        has_accesses |= event->name && (event->mem_samples || event->inferred_samples);
    if (!has_accesses || !fields)
        return NULL;
    TRY(store_load(source, TABLE_ACCESSES, &t->accesses));
    vec_push(&t->is_exact, false);
    TRY(store_visit(source, TABLE_CONTEXTS, add_context, t));
    CLEANUP(sample_reader_destroy)
    struct sample_reader *reader = sample_reader_create(source.database, recording, fields);
    for (size_t number = 0; number < batch_count(recording); number++) {
        struct batch batch;
        TRY(sample_reader_fetch(reader, number));
        TRY(sample_reader_unpack(reader, &batch));
        touch(t, &batch);
    }
    return NULL;
}

static void list_touched(const struct touching *t, struct stored_binary *binary, const bool *is_touched)
{
    const struct resolution *r = &binary->resolution;
    for (size_t i = 0; r->areas.count && i < r->variables.symbols.count; i++)
        if (is_touched[i])
            vec_push(&binary->data.variables,
                     (struct typed_variable){.address = r->variables.symbols.items[i].start});
    vec_each (code, &r->code)
        if (r->rank >= RANK_TYPES && code->is_placed && t->code.items[code->id])
            vec_push(
                &binary->data.queries,
                (struct access_query){.address = code->address,
                                      .tag = code->id,
                                      .is_measured = t->has_measured,
                                      .is_hot = (uint64_t)t->code.items[code->id] * HOT_PART >= t->total});
}

static void touching_free(struct touching *t)
{
    vec_each (flags, &t->variables_of_binary)
        free(*flags);
    vec_free(&t->variables_of_binary);
    vec_free(&t->areas);
    vec_free(&t->events);
    vec_free(&t->accesses);
    vec_free(&t->is_exact);
    vec_free(&t->code);
    vec_free(&t->stackless);
}

struct error *find_touched_data(struct table_source source, const struct recording_row *recording,
                                struct stored_binaries *binaries)
{
    CLEANUP(touching_free) struct touching t = {0};
    vec_each (binary, binaries)
        place_areas(&t, &binary->resolution);
    TRY(read_samples(&t, source, recording));
    for (size_t i = 0; i < t.variables_of_binary.count; i++)
        list_touched(&t, &binaries->items[i], t.variables_of_binary.items[i]);
    return list_seen_calls(source, binaries, t.stackless.items, t.stackless.count);
}
