/* One scan finds the lines, and a second sums up all that touched them; so memory follows the lines of
 * interest. */
#include "query/contention.h"

#include "decode/cpu.h"
#include "query/verdict.h"

enum access_flag { IS_LOAD = 1, IS_STORE = 2, IS_LOCKED = 4, IS_HITM = 8, IS_PEER = 16, SIZE_SHIFT = 8 };

#define ACCESS_FLAGS                                                                                         \
    "(op IS 'load') + 2 * (op IS 'store') + 4 * (locked IS 1) + 8 * (snoop IS 'hitm') + 16 * (snoop IS "     \
    "'peer') + "                                                                                             \
    "(ifnull(access_size, 0) << 8)"

struct touched_line {
    struct place place;
    uint32_t thread;
    bool written, shared;
};

struct use_key {
    uint32_t line, thread, offset, size;
};

struct use {
    struct use_key key;
    uint64_t samples;
    bool writes;
};

struct search {
    struct contention *contention;
    const struct selected_recording *recording;
    struct places places;
    struct variables variables;
    struct id_map flags_of_access, tid_of_context, pid_of_context, mapping_of_area;
    struct interner touched, uses;
    bool with_details, by_transfers, has_loads, has_stores;
};

static bool writes(uint32_t flags)
{
    return flags & (IS_STORE | IS_LOCKED);
}

static void add_line(void *context, const struct scanned *sample)
{
    struct search *s = context;
    s->contention->transfers_without_address += !sample->addr;
    struct place place = place_of(&s->places, sample, s->recording->line_mask);
    bool added = false;
    struct contended_line *line =
        sample->addr ? intern_item(&s->contention->lines, struct contended_line, &place, &added) : NULL;
    if (added) {
        line->address = sample->addr & ~s->recording->line_mask;
        line->pid = (int32_t)id_map_get(&s->pid_of_context, sample->context);
        line->recording_id = s->recording->id;
        line->loads_unknown = !s->has_loads;
        line->stores_unknown = !s->has_stores;
        line->transfers_unknown = !s->by_transfers;
        line->mapping = id_map_get(&s->mapping_of_area, sample->area);
    }
}

static void add_line_with_writer(void *context, const struct scanned *sample)
{
    struct search *s = context;
    struct place place = place_of(&s->places, sample, s->recording->line_mask);
    uint32_t thread = id_map_get(&s->tid_of_context, sample->context);
    bool added;
    struct touched_line *line = intern_item(&s->touched, struct touched_line, &place, &added);
    line->shared |= !added && line->thread != thread;
    line->thread = thread;
    line->written |= writes(id_map_get(&s->flags_of_access, sample->access));
    if (line->shared && line->written)
        add_line(s, sample);
}

/* A store's period has another unit than a load's, so only loads have a cost. */
static void count_access(struct access_counts *counts, uint32_t flags, const struct scanned *sample)
{
    bool timed = sample->latency && !(flags & IS_STORE);
    counts->samples++;
    counts->loads += (flags & IS_LOAD) != 0;
    counts->stores += (flags & IS_STORE) != 0;
    counts->locked += (flags & IS_LOCKED) != 0;
    counts->hitm += (flags & IS_HITM) != 0;
    counts->peer += (flags & IS_PEER) != 0;
    counts->timed += timed;
    counts->cost += timed ? sample->latency * sample->period : 0;
}

static void note_object(struct search *s, struct contended_line *line, const struct scanned *sample)
{
    int64_t offset;
    const struct extent *variable = variable_at(&s->variables, sample->area, sample->addr, &offset);
    uint32_t name = variable ? string_pool_id(&s->contention->names, variable->name) : 0;
    for (size_t i = 0; name && i < LENGTH(line->objects); i++) {
        if (!line->objects[i] || line->objects[i] == name) {
            line->objects[i] = name;
            return;
        }
    }
}

static void add_access(void *context, const struct scanned *sample)
{
    struct search *s = context;
    struct contention *contention = s->contention;
    struct place place = place_of(&s->places, sample, s->recording->line_mask);
    uint32_t id = sample->addr ? intern_find(&contention->lines, struct contended_line, &place) : 0;
    if (!id)
        return;
    struct contended_line *line = interned(&contention->lines, struct contended_line, id);
    uint32_t flags = id_map_get(&s->flags_of_access, sample->access);
    struct use_key key = {id, id_map_get(&s->tid_of_context, sample->context),
                          (uint32_t)(sample->addr & s->recording->line_mask), flags >> SIZE_SHIFT};
    bool added;
    struct use *use = intern_item(&s->uses, struct use, &key, &added);
    use->samples++;
    use->writes |= writes(flags);
    count_access(&line->counts, flags, sample);
    if (added)
        note_object(s, line, sample);
    if (s->with_details) {
        uint32_t group = grouping_group(&contention->details, sample);
        vec_extend(&contention->detail_counts, (size_t)group + 1);
        count_access(&contention->detail_counts.items[group], flags, sample);
    }
}

static int by_line(const void *a, const void *b)
{
    return COMPARE(((const struct use *)a)->key.line, ((const struct use *)b)->key.line);
}

/* Sorting spoils the table of uses, which has done its work. */
static void judge_lines(struct search *s)
{
    AUTO_VEC VEC(struct line_use) of_line = {0};
    struct use *uses = (struct use *)(void *)s->uses.items;
    if (s->uses.count)
        qsort(uses, s->uses.count, sizeof *uses, by_line);
    for (size_t i = 0; i < s->uses.count; i++) {
        struct use_key key = uses[i].key;
        vec_push(&of_line,
                 (struct line_use){key.thread, key.offset, key.size, uses[i].samples, uses[i].writes});
        if (i + 1 == s->uses.count || uses[i + 1].key.line != key.line) {
            struct contended_line *line = interned(&s->contention->lines, struct contended_line, key.line);
            line->verdict = judge_line(of_line.items, of_line.count, &line->threads);
            of_line.count = 0;
        }
    }
}

/* IBS says nothing unless a line was modified, so there the CPU model tells whether it can. */
static struct error *reports_transfers(const struct selection *selection,
                                       const struct selected_recording *recording, bool *reports)
{
    int64_t has_snoops;
    TRY(database_integer(selection->database, &has_snoops,
                         "SELECT 1 FROM _accesses WHERE id " IN_RECORDING " AND snoop IS NOT NULL",
                         ID_RANGE(recording->base)));
    int64_t has_levels;
    TRY(database_integer(selection->database, &has_levels,
                         "SELECT 1 FROM _accesses WHERE id " IN_RECORDING " AND level IS NOT NULL",
                         ID_RANGE(recording->base)));
    bool ibs = false;
    vec_each (event, &recording->events)
        ibs |= event->chosen && strcmp(event->mechanism, "ibs_op") == 0;
    bool usable = amd_hit_state_usable(decode_cpuid(recording->cpuid));
    if (ibs && !usable && !has_snoops)
        monitor_notice(selection->request->monitor,
                       "On this Zen 3 model IBS cannot tell a modified line, so there is no HITM.");
    *reports = has_snoops || (ibs && usable && has_levels);
    return NULL;
}

static void note_sampled_ops(struct search *s)
{
    vec_each (event, &s->recording->events) {
        s->has_loads |= event->chosen && strcmp(event->unit, "stores") != 0;
        s->has_stores |= event->chosen && strcmp(event->unit, "loads") != 0;
    }
    s->contention->has_loads |= s->has_loads;
    s->contention->has_stores |= s->has_stores;
}

static struct error *find_lines(struct search *s, const struct selection *selection,
                                const uint64_t *only_line)
{
    const struct selected_recording *recording = s->recording;
    TRY(reports_transfers(selection, recording, &s->by_transfers));
    note_sampled_ops(s);
    s->by_transfers &= s->has_loads;
    AUTO_FREE char *condition = NULL;
    if (only_line) {
        uint64_t mask = ~recording->line_mask;
        condition = xformat("s.addr & %lld = %lld", (long long)mask, (long long)(*only_line & mask));
    } else {
        condition =
            s->by_transfers
                ? xformat("s.access_id IN (SELECT id & 0xffffffff FROM _accesses WHERE id " IN_RECORDING
                          " AND snoop IN ('hitm', 'peer'))",
                          ID_RANGE(recording->base))
                : xstrdup("s.addr IS NOT NULL");
    }
    bool by_writers = !only_line && !s->by_transfers;
    s->contention->by_writers |= !s->by_transfers;
    return scan_samples(selection, recording,
                        &(struct scan){PLACE_COLUMNS | SCAN_ACCESS,
                                       by_writers ? add_line_with_writer : add_line, s,
                                       .condition = condition});
}

static void add_mapping(void *context, uint32_t id, sqlite3_value **values)
{
    struct search *s = context;
    vec_extend(&s->mapping_of_area, (size_t)id + 1);
    s->mapping_of_area.items[id] =
        string_pool_id(&s->contention->names, (const char *)sqlite3_value_text(values[0]));
}

static struct error *load(struct search *s, const struct selection *selection)
{
    struct database *database = selection->database;
    long long base = s->recording->base;
    TRY(places_load(&s->places, database, s->recording));
    TRY(variables_load(&s->variables, database, base));
    TRY(load_id_map(database, base, "_accesses", ACCESS_FLAGS, &s->flags_of_access));
    TRY(load_id_map(database, base, "_contexts", "tid", &s->tid_of_context));
    TRY(load_id_map(database, base, "_contexts", "pid", &s->pid_of_context));
    TRY(scan_table(database, base, "_areas", "mapping", add_mapping, s));
    return grouping_load(&s->contention->details, selection, s->recording);
}

static void search_free(struct search *s)
{
    places_free(&s->places);
    variables_free(&s->variables);
    vec_free(&s->flags_of_access);
    vec_free(&s->tid_of_context);
    vec_free(&s->pid_of_context);
    vec_free(&s->mapping_of_area);
    interner_free(&s->touched);
    interner_free(&s->uses);
}

/* Without these, "no line is contended" would be a guess. */
static struct error *check_applies(const struct selection *selection)
{
    bool has_ops = false;
    vec_each (recording, &selection->recordings) {
        int64_t found;
        TRY(database_integer(selection->database, &found,
                             "SELECT 1 FROM _accesses WHERE id " IN_RECORDING
                             " AND ifnull(op, snoop) IS NOT NULL",
                             ID_RANGE(recording->base)));
        has_ops |= found != 0;
        if (found)
            TRY(database_integer(selection->database, &found,
                                 "SELECT sum(address_samples) FROM _events WHERE id " IN_RECORDING,
                                 ID_RANGE(recording->base)));
        if (found)
            return NULL;
    }
    return failure("this does not apply: the samples %s.\n"
                   "Record with `perf c2c record -- COMMAND` on Intel, or "
                   "`perf record -e ibs_op// -a -d -W --raw-samples -- COMMAND` on AMD",
                   has_ops ? "have no data addresses" : "do not tell loads from stores");
}

struct error *contention_find(struct contention *contention, const struct selection *selection,
                              const uint64_t *only_line)
{
    TRY(check_applies(selection));
    vec_each (recording, &selection->recordings) {
        CLEANUP(search_free)
        struct search s = {.contention = contention, .recording = recording, .with_details = only_line};
        TRY(load(&s, selection));
        TRY(find_lines(&s, selection, only_line));
        interner_free(&s.touched);
        unsigned columns = PLACE_COLUMNS | SCAN_ACCESS | SCAN_PERIOD | SCAN_LATENCY |
                           grouping_scan_columns(&contention->details);
        if (contention->lines.count)
            TRY(scan_samples(selection, recording,
                             &(struct scan){.columns = columns, .visit = add_access, .context = &s}));
        judge_lines(&s);
    }
    return NULL;
}

void contention_free(struct contention *contention)
{
    interner_free(&contention->lines);
    string_pool_free(&contention->names);
    grouping_free(&contention->details);
    vec_free(&contention->detail_counts);
}
