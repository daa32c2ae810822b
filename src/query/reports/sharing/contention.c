#include "query/reports/sharing/contention.h"

#include "model/data.h"
#include "query/reports/layout/type_choice.h"
#include "query/reports/sharing/verdict.h"
#include "query/select/event_choice.h"

/* Where any line may be contended, all are candidates. Past this they go to a temporary file. */
enum { CANDIDATE_BYTES = 128 << 20 };

/* The first sample of a line or of a use. */
struct sighting {
    uint64_t position;
    struct touch touch;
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
    uint64_t last; /* a position */
    struct access_counts counts;
};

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
    return (struct sighting){batch->position + row, touch_of(batch, row)};
}

struct error *contention_begin(void *context, const struct selected_recording *recording)
{
    struct contention *c = context;
    TRY(dataset_load(recording->dataset, DATA_TABLES | BLOCK_TABLES));
    TRY(access_kinds_begin(&c->kinds, recording->dataset));
    c->tables = &recording->dataset->tables;
    c->new_line =
        (struct contended_line){.recording_id = recording->row->id,
                                .line_size = c->tables->recording->line_mask + 1,
                                .sampled = sampled_kinds_of(recording, c->selection->is_inferred, NULL)};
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
        line->address = first.touch.addr & ~c->tables->recording->line_mask;
        line->pid = known_or(vec_at(&c->tables->contexts, first.touch.context)->pid, 0);
        line->mapping = vec_at(&c->tables->areas, first.touch.area)->mapping;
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
        merge_candidates(
            NULL, *states++,
            &(struct candidate){sighting_of(batch, row), thread_of(context, batch, row),
                                access_flags(&((struct contention *)context)->kinds, batch, row) & WRITES,
                                false});
}

static void find_candidates(void *context, const struct batch *all, struct workspace *workspace)
{
    struct contention *c = context;
    struct batch batch = *all;
    if (c->new_line.sampled.transfers)
        batch_keep(row, &batch, workspace->rows,
                   (access_flags(&c->kinds, &batch, row) & (IS_HITM | IS_PEER)) != 0);
    size_t transfers = batch.count;
    batch_keep(row, &batch, workspace->rows, batch.fields[FIELD(addr)][row] != 0);
    c->transfers_without_address += c->new_line.sampled.transfers ? transfers - batch.count : 0;
    struct place *keys = (struct place *)workspace_vectors(workspace, 2);
    batch_each (row, &batch)
        keys[row] = line_of(c, &batch, row);
    tally_add(&c->candidates, workspace->worker, &keys->space, &batch, add_candidates, c);
}

static void add_contended(void *context)
{
    struct contention *c = context;
    tally_each (group, &c->candidates) {
        const struct candidate *line = tally_state(&c->candidates, group);
        if (c->new_line.sampled.transfers || (line->shared && line->written))
            add_line(c, (const struct place *)tally_key(&c->candidates, group), line->first);
    }
}

static struct error *choose_lines(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct contention *c = context;
    tally_finish(&c->candidates);
    TRY(tally_visit(&c->candidates, &(struct ranking){0}, c->selection->question->monitor, add_contended, c));
    tally_free(&c->candidates);
    return NULL;
}

static void merge_uses(const void *context, void *into, const void *from)
{
    (void)context;
    keep_earlier(&((struct use *)into)->first, ((const struct use *)from)->first);
    ((struct use *)into)->last = MAX(((struct use *)into)->last, ((const struct use *)from)->last);
    merge_access_counts(&((struct use *)into)->counts, &((const struct use *)from)->counts);
}

static void add_uses(void *context, void *const *states, const struct batch *batch)
{
    batch_each (row, batch) {
        struct use *use = *states++;
        keep_earlier(&use->first, sighting_of(batch, row));
        use->last = MAX(use->last, batch->position + row);
        count_access(&((struct contention *)context)->kinds, &use->counts, batch, row);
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
                              (uint16_t)(access_flags(&c->kinds, &batch, row) >> SIZE_SHIFT)};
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
    const struct extent_row *variable = variable_at(c->tables, first.touch.area, first.touch.addr, &offset);
    const char *name = variable ? variable->name : site_of_kind(c->tables, first.touch.block_kind);
    for (size_t i = 0; name && i < LENGTH(line->objects); i++) {
        if (!line->objects[i] || line->objects[i] == name) {
            line->objects[i] = name;
            return;
        }
    }
}

static bool is_wanted(const struct contention *c, struct sighting first)
{
    uint64_t offset;
    const struct extent_row *variable = variable_at(c->tables, first.touch.area, first.touch.addr, &offset);
    return (variable && variable->name && type_is_called(variable->name, c->wanted)) ||
           type_goes_by(datum_of(c->tables, first.touch).type, c->wanted);
}

static struct party party_of(const struct contention *c, struct member_speller *speller,
                             const struct line_use *use)
{
    struct touch touch = ((const struct use *)tally_state(&c->uses, use->tag))->first.touch;
    struct datum datum = datum_of(c->tables, touch);
    uint64_t offset = 0;
    const struct extent_row *variable = variable_at(c->tables, touch.area, touch.addr, &offset);
    return (struct party){word_text(c->tables->texts, member_word(speller, c->tables, &datum), NULL),
                          variable ? variable->name : NULL,
                          datum.type->name,
                          datum.type->size,
                          known_if(datum.type->name, touch.addr - datum.type_offset),
                          use->offset,
                          site_of_kind(c->tables, touch.block_kind),
                          touch.addr - touch.block_offset,
                          .variable_offset = offset,
                          .function = name_at(c->tables, vec_at(&c->tables->sources, touch.code)->symbol),
                          .is_kernels = touch.addr >> 63};
}

/* Threads that use a line one after the other do not contend for it. The uses come by their first sample. */
static bool threads_take_turns(const struct contention *c, const struct line_use *uses, size_t count)
{
    uint64_t latest = 0;
    uint32_t its_thread = 0;
    for (size_t i = 0; i < count; i++) {
        const struct use *use = tally_state(&c->uses, uses[i].tag);
        if (use->first.position < latest && uses[i].thread != its_thread)
            return true;
        its_thread = use->last > latest ? uses[i].thread : its_thread;
        latest = MAX(latest, use->last);
    }
    return false;
}

static void conclude_line(const struct contention *c, struct contended_line *line, struct line_use *uses,
                          size_t count)
{
    CLEANUP(member_speller_free) struct member_speller speller = {.rolls_up = true};
    bool is_plausible = !c->selection->is_inferred || threads_take_turns(c, uses, count);
    line->verdict = judge_line(uses, count, &line->threads);
    line->verdict = is_plausible ? line->verdict : "unknown";
    line->is_dismissed = c->selection->is_inferred && strcmp(line->verdict, "unknown") == 0;
    const struct line_use *pair[2];
    line->has_parties = find_clash(uses, count, strcmp(line->verdict, "true_sharing") == 0, pair);
    for (size_t i = 0; line->has_parties && i < LENGTH(pair); i++)
        line->parties[i] = party_of(c, &speller, pair[i]);
    if (!c->visit || line->is_dismissed)
        return;
    AUTO_FREE struct party *parties = xcalloc(count, sizeof *parties);
    for (size_t i = 0; i < count; i++)
        parties[i] = party_of(c, &speller, &uses[i]);
    c->visit(c->context, line, uses, parties, count);
}

static struct error *judge_lines(void *context, const struct selected_recording *recording)
{
    struct contention *c = context;
    TRY(dataset_load(recording->dataset, CODE_TABLES));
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
        line->holds_wanted |= c->wanted && is_wanted(c, use->first);
        vec_push(&of_line, (struct line_use){key.thread, key.offset, key.size, *group, use->counts.samples,
                                             use->counts.writes});
        if (group == vec_last(&uses) ||
            memcmp(tally_key(&c->uses, group[1]), &key.place, sizeof key.place) != 0) {
            conclude_line(c, line, of_line.items, of_line.count);
            of_line.count = 0;
        }
    }
    tally_free(&c->uses);
    return NULL;
}

/* Without these, "no line is contended" would be a guess. */
static struct error *check_applies(struct contention *c)
{
    bool has_ops = false;
    bool has_addresses = false;
    vec_each (recording, &c->selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES)));
        bool tells = tells_ops(&recording->dataset->tables, c->selection->is_inferred);
        has_ops |= tells;
        vec_each (event, &recording->events)
            has_addresses |= tells && (c->selection->is_inferred ? event->row->inferred_addresses
                                                                 : event->row->address_samples);
    }
    return has_addresses ? NULL
                         : inapplicable("the samples %s.\n" HOW_TO_RECORD_MEMORY("perf c2c record"),
                                        has_ops ? "have no data addresses" : "do not tell loads from stores");
}

static struct consumer finder_of_lines(struct contention *c)
{
    return (struct consumer){c->selection,    DATA_FIELDS,  0,           contention_begin,
                             find_candidates, choose_lines, .context = c};
}

static struct consumer finder_of_uses(struct contention *c)
{
    return (struct consumer){
        c->selection, DATA_FIELDS | ACCESS_FIELDS, NEEDS(addr), contention_begin, find_uses, judge_lines,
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
    TRY(access_kinds_survey(&contention->kinds, selection,
                            contention->is_quiet ? NULL : selection->question->monitor));
    TRY(check_applies(contention));
    scan_add(scan, takes_all ? finder_of_uses(contention) : finder_of_lines(contention));
    return NULL;
}

struct error *contention_finish(struct contention *contention)
{
    enum { FEWEST_SLOTS = 1 << 14 }; /* see grouping_revisit() */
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
    access_kinds_free(&contention->kinds);
}
