#include "symbolize/late_blame.h"

#include "code/blame.h"
#include "store/chunks/sample_reader.h"
#include "store/inferred.h"

struct late_blame {
    const struct finder *finder;
    const struct stored_binaries *binaries;
    VEC(struct event_row) events;
    VEC(struct context_row) contexts;
    VEC(struct code_row) code;
    VEC(struct late_blamer {
        struct blamer blamer;
        bool is_tried;
    }) blamers;               /* by binary */
    struct interner code_ids; /* of struct code_row, with the stored ids */
    struct interner verdicts;
    struct inferred_rows rows;
};

struct verdict {
    struct verdict_key {
        uint32_t code, is_exact;
    } key;
    uint32_t access;
    bool is_in_doubt;
};

static void judge(struct late_blame *l, struct verdict *verdict)
{
    struct code_row code = *vec_at(&l->code, verdict->key.code);
    if (!code.binary || code.binary > l->binaries->count)
        return;
    struct late_blamer *opened = &l->blamers.items[code.binary];
    if (!opened->is_tried)
        blamer_open(&opened->blamer, l->finder, &l->binaries->items[code.binary - 1].resolution.identity);
    opened->is_tried = true;
    struct blame blame = blame_at(&opened->blamer, code.offset, verdict->key.is_exact);
    verdict->is_in_doubt = blame.kind == BLAME_IN_DOUBT;
    if (blame.kind != BLAME_ACCESS)
        return;
    bool is_new;
    code.offset -= (uint64_t)blame.distance;
    uint32_t id = intern(&l->code_ids, struct code_row, &code, &is_new);
    if (is_new)
        vec_push(&l->rows.code, code);
    vec_push(&l->rows.accesses, row_of_blame(&blame, id));
    verdict->access = (uint32_t)l->rows.accesses.count;
}

static void add_batch(struct late_blame *l, const struct batch *batch)
{
    batch_each (row, batch) {
        const struct context_row *context = vec_at(&l->contexts, batch->fields[FIELD(context)][row]);
        if (batch->fields[FIELD(access)][row] || !vec_at(&l->events, context->event)->time_samples ||
            !same_text(context->mode, "user"))
            continue;
        bool is_new;
        struct verdict_key key = {(uint32_t)batch->fields[FIELD(code)][row], context->exact_ip == 1};
        struct verdict *verdict = intern_item(&l->verdicts, struct verdict, &key, &is_new);
        if (is_new)
            judge(l, verdict);
        l->rows.in_doubt += verdict->is_in_doubt;
        if (verdict->access)
            vec_push(&l->rows.samples, (struct inferred_sample){(uint32_t)batch->fields[FIELD_ID][row],
                                                                context->event, verdict->access});
    }
}

static void late_blame_free(struct late_blame *l)
{
    vec_each (opened, &l->blamers)
        blamer_close(&opened->blamer);
    vec_free(&l->blamers);
    vec_free(&l->events);
    vec_free(&l->contexts);
    vec_free(&l->code);
    interner_free(&l->code_ids);
    interner_free(&l->verdicts);
    vec_free(&l->rows.code);
    vec_free(&l->rows.accesses);
    vec_free(&l->rows.samples);
}

static struct error *read_samples(struct late_blame *l, struct table_source source,
                                  const struct recording_row *recording)
{
    CLEANUP(sample_reader_destroy)
    struct sample_reader *reader = sample_reader_create(
        source.database, recording, NEEDS(context) | NEEDS(code) | NEEDS(access) | FIELD_BIT(FIELD_ID));
    for (size_t number = 0; number < batch_count(recording); number++) {
        struct batch batch;
        TRY(sample_reader_fetch(reader, number));
        TRY(sample_reader_unpack(reader, &batch));
        add_batch(l, &batch);
    }
    return NULL;
}

struct error *blame_stored_samples(struct table_source source, const struct recording_row *recording,
                                   const struct finder *finder, const struct stored_binaries *binaries)
{
    CLEANUP(late_blame_free) struct late_blame l = {finder, .binaries = binaries};
    bool has_time = false;
    TRY(store_load(source, TABLE_EVENTS, &l.events));
    vec_each (event, &l.events)
        has_time |= event->time_samples != 0;
    if (!has_time)
        return NULL;
    TRY(store_load(source, TABLE_CONTEXTS, &l.contexts));
    TRY(store_load(source, TABLE_CODE, &l.code));
    for (size_t id = 1; id < l.code.count; id++)
        intern(&l.code_ids, struct code_row, &l.code.items[id], NULL);
    if (l.code_ids.count + 1 != l.code.count) /* only damage repeats a row */
        return NULL;
    vec_extend(&l.blamers, binaries->count + 1);
    TRY(read_samples(&l, source, recording));
    return l.rows.samples.count ? store_inferred_rows(source.database, source.recording_id, &l.rows) : NULL;
}
