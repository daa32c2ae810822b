#include "query/contention.h"

#include "decode/cpu.h"
#include "model/data.h"
#include "query/event_choice.h"
#include "query/verdict.h"

enum access_flag { IS_LOAD = 1, IS_STORE = 2, IS_LOCKED = 4, IS_HITM = 8, IS_PEER = 16, SIZE_SHIFT = 8 };
/* Where any line may be contended, all are candidates. Past this they are gone through in slices. */
enum { CANDIDATE_BYTES = 128 << 20 };

/* The first sample of a line or of a use. */
struct sighting {
    uint64_t position, addr;
    uint32_t context, area;
};

struct candidate {
    struct sighting first;
    uint32_t thread;
    bool written, shared;
};

/* The samples of one thread at one offset. */
struct use_key {
    struct place place;
    uint32_t thread;
    uint16_t offset, size;
};

struct use {
    struct sighting first;
    struct access_counts counts;
};

static uint32_t flags_of(const struct contention *c, const struct batch *batch, size_t row)
{
    return *vec_at(&c->flags_of_access, batch->fields[FIELD(access)][row]);
}

static uint32_t thread_of(const struct contention *c, const struct batch *batch, size_t row)
{
    return (uint32_t)known_or(vec_at(&c->tables->contexts, batch->fields[FIELD(context)][row])->tid, 0);
}

static struct place line_of(const struct contention *c, const struct batch *batch, size_t row)
{
    return place_of(&c->places, batch, row,
                    batch->fields[FIELD(addr)][row] & ~c->tables->recording->line_mask);
}

static void keep_earlier(struct sighting *first, struct sighting other)
{
    if (!first->position || other.position < first->position)
        *first = other;
}

static struct sighting sighting_of(const struct batch *batch, size_t row)
{
    return (struct sighting){batch->position + row, batch->fields[FIELD(addr)][row],
                             (uint32_t)batch->fields[FIELD(context)][row],
                             (uint32_t)batch->fields[FIELD(area)][row]};
}

/* A store's period has another unit than a load's, so only loads have a cost. */
void count_access(const struct contention *contention, struct access_counts *counts,
                  const struct batch *batch, size_t row)
{
    uint32_t flags = flags_of(contention, batch, row);
    bool timed = batch->fields[FIELD(latency)][row] && !(flags & IS_STORE);
    counts->samples++;
    counts->loads += (flags & IS_LOAD) != 0;
    counts->stores += (flags & IS_STORE) != 0;
    counts->locked += (flags & IS_LOCKED) != 0;
    counts->hitm += (flags & IS_HITM) != 0;
    counts->peer += (flags & IS_PEER) != 0;
    counts->timed += timed;
    counts->cost += timed ? weight_of(WEIGHT_COST, batch, row) : 0;
}

void merge_access_counts(void *into, const void *from)
{
    struct access_counts *a = into;
    const struct access_counts *b = from;
    *a = (struct access_counts){a->cost + b->cost,     a->loads + b->loads,    a->stores + b->stores,
                                a->locked + b->locked, a->hitm + b->hitm,      a->peer + b->peer,
                                a->timed + b->timed,   a->samples + b->samples};
}

/* IBS says nothing unless a line was modified, so there the CPU model tells whether it can. */
static bool reports_transfers(const struct selected_recording *recording, const struct monitor *monitor)
{
    bool has_snoops = false;
    bool has_levels = false;
    bool ibs = false;
    vec_each (access, &recording->dataset->tables.accesses) {
        has_snoops |= access->snoop != NULL;
        has_levels |= access->level != NULL;
    }
    vec_each (event, &recording->events)
        ibs |= event->chosen && strcmp(event->row->mechanism, "ibs_op") == 0;
    bool usable = amd_hit_state_usable(decode_cpuid(recording->row->cpuid));
    if (monitor && ibs && !usable && !has_snoops)
        monitor_notice(monitor, "On this Zen 3 model IBS cannot tell a modified line, so there is no HITM.");
    return has_snoops || (ibs && usable && has_levels);
}

/* What every line of a recording starts with. */
static struct contended_line blank_line(const struct selected_recording *recording,
                                        const struct monitor *monitor)
{
    struct contended_line line = {
        .recording_id = recording->row->id, .loads_unknown = true, .stores_unknown = true};
    vec_each (event, &recording->events) {
        line.loads_unknown &= !event->chosen || strcmp(event->row->period_unit, "stores") == 0;
        line.stores_unknown &= !event->chosen || strcmp(event->row->period_unit, "loads") == 0;
    }
    line.transfers_unknown = !reports_transfers(recording, monitor) || line.loads_unknown;
    return line;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct contention *c = context;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES) | DATA_TABLES));
    c->tables = &recording->dataset->tables;
    c->new_line = blank_line(recording, NULL);
    c->flags_of_access.count = 0;
    vec_each (access, &c->tables->accesses)
        vec_push(&c->flags_of_access, (same_text(access->op, "load") ? IS_LOAD : 0U) |
                                          (same_text(access->op, "store") ? IS_STORE : 0U) |
                                          (access->locked == 1 ? IS_LOCKED : 0U) |
                                          (same_text(access->snoop, "hitm") ? IS_HITM : 0U) |
                                          (same_text(access->snoop, "peer") ? IS_PEER : 0U) |
                                          (uint32_t)MIN(access->access_size, UINT16_MAX) << SIZE_SHIFT);
    return places_begin(&c->places, recording->dataset);
}

static struct contended_line *add_line(struct contention *c, const struct place *place, struct sighting first)
{
    bool is_new;
    struct contended_line *line = intern_item(&c->lines, struct contended_line, place, &is_new);
    if (is_new) {
        *line = c->new_line;
        line->place = *place;
        line->first_seen = first.position;
        line->address = first.addr & ~c->tables->recording->line_mask;
        line->pid = known_or(vec_at(&c->tables->contexts, first.context)->pid, 0);
        line->mapping = vec_at(&c->tables->areas, first.area)->mapping;
    }
    return line;
}

static void merge_candidates(const void *context, void *into, const void *from)
{
    (void)context;
    struct candidate *line = into;
    const struct candidate *more = from;
    line->shared |= more->shared || (line->first.position && line->thread != more->thread);
    line->written |= more->written;
    line->thread = more->thread;
    keep_earlier(&line->first, more->first);
}

static void add_candidates(void *context, void *const *states, const struct batch *batch)
{
    batch_each (row, batch)
        merge_candidates(NULL, *states++,
                         &(struct candidate){sighting_of(batch, row), thread_of(context, batch, row),
                                             flags_of(context, batch, row) & (IS_STORE | IS_LOCKED), false});
}

static void find_candidates(void *context, const struct batch *all, struct workspace *workspace)
{
    struct contention *c = context;
    struct batch batch = *all;
    if (!c->new_line.transfers_unknown)
        batch_keep(row, &batch, workspace->rows, (flags_of(c, &batch, row) & (IS_HITM | IS_PEER)) != 0);
    size_t transfers = batch.count;
    batch_keep(row, &batch, workspace->rows, batch.fields[FIELD(addr)][row] != 0);
    c->transfers_without_address += c->new_line.transfers_unknown ? 0 : transfers - batch.count;
    struct place *keys = (struct place *)workspace_vectors(workspace, 2);
    batch_each (row, &batch)
        keys[row] = line_of(c, &batch, row);
    tally_add(&c->candidates, workspace->worker, &keys->space, &batch, add_candidates, c);
}

static struct error *choose_lines(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct contention *c = context;
    tally_finish(&c->candidates);
    c->overflowed |= c->candidates.overflowed;
    tally_each (group, &c->candidates) {
        const struct candidate *line = tally_state(&c->candidates, group);
        if (!c->candidates.overflowed && (!c->new_line.transfers_unknown || (line->shared && line->written)))
            add_line(c, (const struct place *)tally_key(&c->candidates, group), line->first);
    }
    tally_free(&c->candidates);
    return NULL;
}

static void merge_uses(const void *context, void *into, const void *from)
{
    (void)context;
    keep_earlier(&((struct use *)into)->first, ((const struct use *)from)->first);
    merge_access_counts(&((struct use *)into)->counts, &((const struct use *)from)->counts);
}

static void add_uses(void *context, void *const *states, const struct batch *batch)
{
    batch_each (row, batch) {
        struct use *use = *states++;
        keep_earlier(&use->first, sighting_of(batch, row));
        count_access(context, &use->counts, batch, row);
    }
}

static inline bool is_of_interest(const struct contention *c, struct place line)
{
    return intern_find(&c->lines, struct contended_line, &line);
}

static void find_uses(void *context, const struct batch *all, struct workspace *workspace)
{
    struct contention *c = context;
    struct batch batch = *all;
    if (!c->takes_all)
        batch_keep(row, &batch, workspace->rows, is_of_interest(c, line_of(c, &batch, row)));
    uint64_t *keys = workspace_vectors(workspace, c->uses.key_words);
    batch_each (row, &batch) {
        struct use_key key = {line_of(c, &batch, row), thread_of(c, &batch, row),
                              (uint16_t)(batch.fields[FIELD(addr)][row] & c->tables->recording->line_mask),
                              (uint16_t)(flags_of(c, &batch, row) >> SIZE_SHIFT)};
        memcpy(keys + row * c->uses.key_words, &key, sizeof key);
    }
    tally_add(&c->uses, workspace->worker, keys, &batch, add_uses, c);
}

static struct use_key key_of_use(const struct contention *c, uint32_t group)
{
    struct use_key key;
    memcpy(&key, tally_key(&c->uses, group), sizeof key);
    return key;
}

static int by_line_then_time(const void *context, uint32_t a, uint32_t b)
{
    const struct contention *c = context;
    int order = memcmp(tally_key(&c->uses, a), tally_key(&c->uses, b), sizeof(struct place));
    return order ? order
                 : COMPARE(((const struct use *)tally_state(&c->uses, a))->first.position,
                           ((const struct use *)tally_state(&c->uses, b))->first.position);
}

static void note_object(const struct contention *c, struct contended_line *line, struct sighting first)
{
    uint64_t offset;
    const struct extent_row *variable = variable_at(c->tables, first.area, first.addr, &offset);
    for (size_t i = 0; variable && i < LENGTH(line->objects); i++) {
        if (!line->objects[i] || line->objects[i] == variable->name) {
            line->objects[i] = variable->name;
            return;
        }
    }
}

static struct error *judge_lines(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct contention *c = context;
    AUTO_VEC struct ranking uses = {0};
    AUTO_VEC VEC(struct line_use) of_line = {0};
    tally_finish(&c->uses);
    tally_each (group, &c->uses)
        vec_push(&uses, group);
    rank(&uses, 0, by_line_then_time, c);
    vec_each (group, &uses) {
        struct use_key key = key_of_use(c, *group);
        const struct use *use = tally_state(&c->uses, *group);
        struct contended_line *line = add_line(c, &key.place, use->first);
        merge_access_counts(&line->counts, &use->counts);
        note_object(c, line, use->first);
        vec_push(&of_line, (struct line_use){key.thread, key.offset, key.size, use->counts.samples,
                                             use->counts.stores || use->counts.locked});
        if (group == vec_last(&uses) ||
            memcmp(tally_key(&c->uses, group[1]), &key.place, sizeof key.place) != 0) {
            line->verdict = judge_line(of_line.items, of_line.count, &line->threads);
            of_line.count = 0;
        }
    }
    tally_free(&c->uses);
    return NULL;
}

bool tells_ops(const struct tables *tables)
{
    vec_each (access, &tables->accesses)
        if (access->op || access->snoop)
            return true;
    return false;
}

/* Without these, "no line is contended" would be a guess. */
static struct error *check_applies(struct contention *c)
{
    bool has_ops = false;
    bool has_addresses = false;
    vec_each (recording, &c->selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES)));
        struct contended_line line = blank_line(recording, c->selection->request->monitor);
        c->by_writers |= line.transfers_unknown;
        c->has_loads |= !line.loads_unknown;
        c->has_stores |= !line.stores_unknown;
        bool tells = tells_ops(&recording->dataset->tables);
        has_ops |= tells;
        vec_each (event, &recording->events)
            has_addresses |= tells && event->row->address_samples;
    }
    return has_addresses ? NULL
                         : inapplicable("the samples %s.\n" HOW_TO_RECORD_MEMORY("perf c2c record"),
                                        has_ops ? "have no data addresses" : "do not tell loads from stores");
}

static struct consumer finder_of_lines(struct contention *c)
{
    return (struct consumer){c->selection,
                             PLACE_FIELDS | NEEDS(addr) | NEEDS(access),
                             0,
                             begin_recording,
                             find_candidates,
                             choose_lines,
                             .context = c};
}

static struct consumer finder_of_uses(struct contention *c)
{
    return (struct consumer){
        c->selection, PLACE_FIELDS | CONTENTION_FIELDS, NEEDS(addr), begin_recording, find_uses, judge_lines,
        .context = c};
}

struct error *contention_plan(struct contention *contention, const struct selection *selection,
                              bool takes_all, struct scan *scan)
{
    contention->selection = selection;
    contention->takes_all = takes_all;
    contention->candidates = (struct tally){sizeof(struct place) / sizeof(uint64_t), sizeof(struct candidate),
                                            merge_candidates, .budget = CANDIDATE_BYTES};
    contention->uses =
        (struct tally){sizeof(struct use_key) / sizeof(uint64_t), sizeof(struct use), .merge = merge_uses};
    TRY(check_applies(contention));
    scan_add(scan, takes_all ? finder_of_uses(contention) : finder_of_lines(contention));
    return NULL;
}

struct error *contention_finish(struct contention *contention)
{
    enum { FEWEST_SLOTS = 1 << 14 }; /* see grouping_revisit() */
    struct tally *candidates = &contention->candidates;
    while (contention->overflowed) {
        contention->overflowed = false;
        candidates->slices = 4 * MAX(candidates->slices, 1);
        for (candidates->slice = 0; !contention->overflowed && candidates->slice < candidates->slices;
             candidates->slice++) {
            contention->transfers_without_address = 0;
            TRY(scan_for(finder_of_lines(contention)));
        }
    }
    if (contention->takes_all || !contention->lines.count)
        return NULL;
    interner_reserve(&contention->lines, FEWEST_SLOTS);
    return scan_for(finder_of_uses(contention));
}

void contention_free(struct contention *contention)
{
    interner_free(&contention->lines);
    places_free(&contention->places);
    tally_free(&contention->candidates);
    tally_free(&contention->uses);
    vec_free(&contention->flags_of_access);
}
