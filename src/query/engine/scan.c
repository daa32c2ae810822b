#include "query/engine/scan.h"

#include "query/stacks/forest.h"
#include "store/chunks/sample_reader.h"

/* Each takes some megabytes. */
enum { MOST_WORKERS = 8 };
/* With more recordings, each one's tables are dropped once it has been read. */
enum { MOST_KEPT_RECORDINGS = 2 };

/* A consumer, at one of its recordings. */
struct part {
    const struct consumer *consumer;
    size_t next; /* among its selection's recordings */
    bool is_active;
    struct row_filter filter;
    const struct part *leader; /* the first whose filter agrees, which is then applied once for both */
};

struct worker {
    struct sample_reader *reader;
    struct workspace workspace;
    uint32_t passing[BATCH_ROWS], rows[BATCH_ROWS];
    uint64_t charged[BATCH_ROWS], blamed[BATCH_ROWS];
};

struct pass {
    VEC(struct part) parts;
    struct dataset *dataset;
    uint64_t fields;
    bool has_lens;              /* so a sample's code is not the stored one */
    pthread_mutex_t connection; /* workers take turns at it */
    struct worker *workers[MAX_WORKERS];
};

uint64_t *workspace_vectors(struct workspace *workspace, size_t count)
{
    vec_reserve(&workspace->words, MAX(count, 1) * BATCH_ROWS);
    return allocated(workspace->words.items);
}

static const struct selected_recording *recording_of(const struct part *part)
{
    const struct selection *selection = part->consumer->selection;
    return part->next < selection->recordings.count ? &selection->recordings.items[part->next] : NULL;
}

static bool reads_batches(const struct part *part)
{
    return part->is_active && (part->consumer->add || part->consumer->add_in_order);
}

static struct error *keep_chosen_events(struct row_filter *filter, const struct selected_recording *recording)
{
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_CONTEXTS)));
    struct id_set *passing = &filter->passing[FIELD(context)];
    for (size_t id = 0; id < filter->tables->contexts.count; id++) {
        size_t event = (size_t)filter->tables->contexts.items[id].event - 1;
        if (id == passing->count)
            vec_push(passing, true);
        passing->items[id] &= event < recording->events.count && recording->events.items[event].chosen;
    }
    filter->fields |= NEEDS(context);
    return NULL;
}

/* Whoever reads accesses gets the measured ones or the inferred ones, and never both. */
static struct error *keep_basis(struct row_filter *filter, struct dataset *dataset, bool is_inferred)
{
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_ACCESSES)));
    struct id_set *passing = &filter->passing[FIELD(access)];
    for (size_t id = 0; id < filter->tables->accesses.count; id++) {
        if (id == passing->count)
            vec_push(passing, true);
        passing->items[id] &= (filter->tables->accesses.items[id].code != 0) == is_inferred;
    }
    filter->fields |= NEEDS(access);
    return NULL;
}

static bool share_filter(const struct part *a, const struct part *b)
{
    return a->consumer->selection->blames_code == b->consumer->selection->blames_code &&
           row_filters_agree(&a->filter, &b->filter);
}

static struct error *begin_part(struct pass *pass, struct part *part)
{
    const struct consumer *consumer = part->consumer;
    const struct selected_recording *recording = recording_of(part);
    TRY(row_filter_prepare(&part->filter, &consumer->selection->conditions, recording->dataset));
    if (!consumer->selection->is_choosing && leaves_events_out(recording))
        TRY(keep_chosen_events(&part->filter, recording));
    if (recording->row->has_inferred &&
        (consumer->selection->subject == SUBJECT_MEMORY || consumer->required & NEEDS(access)))
        TRY(keep_basis(&part->filter, recording->dataset, consumer->selection->is_inferred));
    TRY(consumer->selection->blames_code ? dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES))
                                         : NULL);
    part->filter.fields |= consumer->selection->blames_code ? NEEDS(access) : 0;
    part->filter.fields |= consumer->selection->weighs_waits ? NEEDS_WAIT(off_cpu) : 0;
    part->leader = pass->parts.items;
    while (part->leader < part && !(reads_batches(part->leader) && share_filter(part->leader, part)))
        part->leader++;
    pass->fields |= reads_batches(part) ? consumer->fields | consumer->required | part->filter.fields : 0;
    return consumer->begin ? consumer->begin(consumer->context, recording) : NULL;
}

/* A batch is passed over if its times rule it out for everyone. */
static struct error *fetch(struct pass *pass, struct worker *worker, size_t number, bool *is_wanted)
{
    HOLD_LOCK(&pass->connection);
    uint64_t bounds[2] = {0, UINT64_MAX};
    if (pass->fields & NEEDS(time))
        TRY(sample_reader_bounds(worker->reader, number, FIELD(time), bounds));
    vec_each (part, &pass->parts)
        *is_wanted |= reads_batches(part) && row_filter_takes_times(&part->filter, bounds);
    return *is_wanted ? sample_reader_fetch(worker->reader, number) : NULL;
}

static struct error *serve(const struct part *part, struct batch batch, struct worker *worker)
{
    const struct consumer *consumer = part->consumer;
    if (consumer->selection->weighs_waits) {
        const uint64_t *waits = batch.fields[FIELD(period)] = batch.fields[WAIT_FIELD(off_cpu)];
        batch_keep(row, &batch, worker->rows, waits[row] != 0);
    }
    for (uint64_t left = consumer->required; left; left &= left - 1) {
        const uint64_t *values = batch.fields[__builtin_ctzll(left)];
        uint64_t none = left & -left & FIELDS_WITH_ZERO ? UNKNOWN : 0;
        batch_keep(row, &batch, worker->rows, values[row] != none);
    }
    if (batch.count && consumer->add)
        consumer->add(consumer->context, &batch, &worker->workspace);
    return batch.count && consumer->add_in_order ? consumer->add_in_order(consumer->context, &batch) : NULL;
}

/* A lens charges a stack to a frame. That stands, unless the blamed instruction has a frame that it prefers.
 */
static uint64_t blamed_code(const struct pass *pass, const struct batch *batch, size_t row)
{
    const struct dataset *dataset = pass->dataset;
    uint64_t charged = batch->fields[FIELD(code)][row];
    uint32_t blamed = vec_at(&dataset->tables.accesses, batch->fields[FIELD(access)][row])->code;
    if (!blamed || !pass->has_lens)
        return blamed ?: charged;
    const struct code_frames *frames = vec_at(&dataset->lens.of_code, blamed);
    return frames->first_own < frames->count ? dataset->lens.frames.items[frames->first + frames->first_own]
                                             : charged;
}

static struct error *serve_followers(const struct pass *pass, const struct part *leader, struct batch batch,
                                     struct worker *worker)
{
    if (leader->consumer->selection->blames_code && pass->fields & NEEDS(code)) {
        batch_each (row, &batch)
            worker->blamed[row] = blamed_code(pass, &batch, row);
        batch.fields[FIELD(code)] = worker->blamed;
    }
    row_filter_apply(&leader->filter, &batch, worker->passing, workspace_vectors(&worker->workspace, 1));
    vec_each (part, &pass->parts)
        TRY(reads_batches(part) && part->leader == leader ? serve(part, batch, worker) : NULL);
    return NULL;
}

static struct error *read_batch(void *context, size_t number, size_t worker_number)
{
    struct pass *pass = context;
    if (!pass->workers[worker_number])
        pass->workers[worker_number] = xcalloc(1, sizeof(struct worker));
    struct worker *worker = pass->workers[worker_number];
    worker->workspace.worker = worker_number;
    if (!worker->reader)
        worker->reader = sample_reader_create(pass->dataset->session->database,
                                              pass->dataset->tables.recording, pass->fields);
    bool is_wanted = false;
    TRY(fetch(pass, worker, number, &is_wanted));
    if (!is_wanted)
        return NULL;
    struct batch batch;
    TRY(sample_reader_unpack(worker->reader, &batch));
    if (pass->has_lens) {
        batch_each (row, &batch)
            worker->charged[row] = id_map_get(&pass->dataset->leaf_of_stack, batch.fields[FIELD(stack)][row]);
        batch.fields[FIELD(code)] = worker->charged;
    }
    vec_each (part, &pass->parts)
        TRY(reads_batches(part) && part->leader == part ? serve_followers(pass, part, batch, worker) : NULL);
    return NULL;
}

static void free_workers(struct pass *pass)
{
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (!pass->workers[i])
            continue;
        sample_reader_destroy(&pass->workers[i]->reader);
        vec_free(&pass->workers[i]->workspace.words);
        free(pass->workers[i]);
        pass->workers[i] = NULL;
    }
}

/* Finding the leaves holds all stacks for a moment, so it comes before a consumer loads its own copy of them.
 */
static struct error *activate_parts(struct pass *pass)
{
    bool needs_code = false;
    vec_each (part, &pass->parts) {
        part->is_active = recording_of(part) && recording_of(part)->dataset == pass->dataset;
        needs_code |= reads_batches(part) && part->consumer->fields & NEEDS(code);
    }
    return needs_code && lens_is_used(pass->dataset->session->lens) ? find_leaves(pass->dataset) : NULL;
}

static struct error *read_recording(struct pass *pass)
{
    struct parallel_work work = {
        0, MOST_WORKERS, read_batch, pass, database_monitor(pass->dataset->session->database), NULL};
    bool keeps_tables = true;
    pass->fields = 0;
    TRY(activate_parts(pass));
    vec_each (part, &pass->parts) {
        TRY(part->is_active ? begin_part(pass, part) : NULL);
        work.count = reads_batches(part) ? batch_count(pass->dataset->tables.recording) : work.count;
        work.most_workers = part->consumer->add_in_order ? 1 : work.most_workers;
        keeps_tables &= part->consumer->selection->recordings.count <= MOST_KEPT_RECORDINGS;
    }
    pass->has_lens = lens_is_used(pass->dataset->session->lens) && pass->fields & NEEDS(code);
    pass->fields |= pass->has_lens ? NEEDS(stack) : 0;
    TRY(pass->has_lens ? find_leaves(pass->dataset) : NULL);
    TRY(run_in_parallel(&work));
    free_workers(pass);
    vec_each (part, &pass->parts) {
        row_filter_free(&part->filter);
        if (part->is_active && part->consumer->end)
            TRY(part->consumer->end(part->consumer->context, recording_of(part)));
        part->next += part->is_active;
    }
    if (!keeps_tables)
        dataset_unload(pass->dataset);
    return NULL;
}

/* The oldest that some consumer waits for, or NULL. */
static struct dataset *next_dataset(const struct pass *pass)
{
    struct dataset *next = NULL;
    vec_each (part, &pass->parts)
        if (recording_of(part) && (!next || recording_of(part)->dataset < next))
            next = recording_of(part)->dataset;
    return next;
}

static void pass_free(struct pass *pass)
{
    free_workers(pass);
    vec_each (part, &pass->parts)
        row_filter_free(&part->filter);
    vec_free(&pass->parts);
}

void scan_add(struct scan *scan, struct consumer consumer)
{
    vec_push(scan, consumer);
}

struct error *scan_run(struct scan *scan)
{
    CLEANUP(pass_free) struct pass pass = {.connection = PTHREAD_MUTEX_INITIALIZER};
    vec_each (consumer, scan)
        vec_push(&pass.parts, (struct part){.consumer = consumer});
    scan->count = 0;
    while ((pass.dataset = next_dataset(&pass)))
        TRY(read_recording(&pass));
    return NULL;
}

struct error *scan_for(struct consumer consumer)
{
    return scan_run(&(struct scan){&consumer, 1, 1});
}
