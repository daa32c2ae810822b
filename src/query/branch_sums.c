#include "query/branch_sums.h"

#include "query/filters.h"

struct position_key {
    uint32_t sample, word;
};

/* Which of 64 entries of one sample meet --where. */
struct position_mask {
    struct position_key key;
    uint64_t bits;
};

struct summing {
    struct branch_sums *sums;
    const struct selected_recording *recording;
    struct id_map code_of_location;
    bool with_ranges, has_where, from_totals;
    struct interner positions;
};

static void add_code(void *context, uint32_t id, sqlite3_value **values)
{
    struct branch_sums *sums = context;
    vec_extend(&sums->code, (size_t)id + 1);
    sums->code.items[id] =
        (struct code_position){(uint32_t)sqlite3_value_int64(values[0]), sqlite3_value_int(values[2]),
                               (uint64_t)sqlite3_value_int64(values[1])};
}

static uint32_t code_of(const struct summing *s, sqlite3_value *location)
{
    uint32_t code = id_map_get(&s->code_of_location, (uint64_t)sqlite3_value_int64(location));
    return code < s->sums->code.count ? code : 0;
}

static void add_edge(void *context, uint32_t id, sqlite3_value **values)
{
    struct summing *s = context;
    struct branch_sums *sums = s->sums;
    struct summed_edge edge = {
        .event = (uint32_t)sqlite3_value_int(values[0]),
        .from = code_of(s, values[1]),
        .to = code_of(s, values[2]),
        .mispredicted = sqlite3_value_int(values[3]),
        .type = string_pool_text(&sums->types,
                                 string_pool_id(&sums->types, (const char *)sqlite3_value_text(values[4]))),
        .aborted = sqlite3_value_int(values[5]),
    };
    if (!edge.event || edge.event > s->recording->events.count)
        return;
    edge.wanted = s->recording->events.items[edge.event - 1].chosen &&
                  (sums->code.items[edge.from].matches || sums->code.items[edge.to].matches);
    if (s->from_totals && edge.wanted)
        edge.counts = (struct branch_counts){(uint64_t)sqlite3_value_int64(values[6]),
                                             (uint64_t)sqlite3_value_int64(values[7]),
                                             (uint64_t)sqlite3_value_int64(values[8])};
    vec_extend(&sums->edges, (size_t)id + 1);
    sums->edges.items[id] = edge;
}

static struct error *load_positions(struct summing *s, const struct selection *selection)
{
    AUTO_TEXT sql = {0};
    TRY(add_where_query(&sql, selection, s->recording->id, "sample_id, position", "branches"));
    struct select rows = select_rows(selection->database, "%s", text_string(&sql));
    while (select_next(&rows)) {
        struct position_key key = {select_id(&rows, 0), select_id(&rows, 1) / 64};
        intern_item(&s->positions, struct position_mask, &key, NULL)->bits |= UINT64_C(1)
                                                                              << select_id(&rows, 1) % 64;
    }
    return select_end(&rows);
}

static bool meets_where(const struct summing *s, uint64_t sample, uint32_t position)
{
    struct position_key key = {(uint32_t)sample, position / 64};
    uint32_t found = intern_find(&s->positions, struct position_mask, &key);
    return found && interned(&s->positions, struct position_mask, found)->bits >> position % 64 & 1;
}

static inline void count(struct branch_counts *counts, uint64_t cycles)
{
    counts->count++;
    counts->timed_count += cycles != 0;
    counts->cycles += cycles;
}

/* The newer entry's cycles are the range's duration. */
static inline void add_range(struct summing *s, const struct summed_edge *older,
                             const struct summed_edge *newer, uint64_t cycles)
{
    struct summed_range range = {.key = {older->to, newer->from, older->from}};
    const struct code_position *start = &s->sums->code.items[range.key.start];
    const struct code_position *end = &s->sums->code.items[range.key.end];
    if (!start->matches || !s->recording->events.items[newer->event - 1].all_branches)
        return;
    if (start->binary != end->binary || start->offset > end->offset ||
        end->offset - start->offset > INT32_MAX || newer->aborted)
        s->sums->dropped_ranges++;
    else
        count(&intern_item(&s->sums->ranges, struct summed_range, &range.key, NULL)->counts, cycles);
}

static void add_stack(void *context, const struct scanned *sample)
{
    struct summing *s = context;
    const uint8_t *at = sqlite3_value_text(sample->text);
    const struct summed_edge *newer = NULL;
    uint64_t newer_cycles = 0;
    for (uint32_t position = 0; at && *at && *at++ != ']'; position++) {
        uint64_t entry = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            entry = entry * 10 + (uint64_t)(*at - '0');
        struct summed_edge *edge =
            entry >> 16 < s->sums->edges.count && s->sums->edges.items[entry >> 16].event
                ? &s->sums->edges.items[entry >> 16]
                : NULL;
        if (edge && newer && s->with_ranges)
            add_range(s, edge, newer, newer_cycles);
        newer = edge && (!s->has_where || meets_where(s, sample->id, position)) ? edge : NULL;
        newer_cycles = entry & 0xffff;
        if (newer && edge->wanted)
            count(&edge->counts, newer_cycles);
    }
}

static void summing_free(struct summing *s)
{
    vec_free(&s->code_of_location);
    interner_free(&s->positions);
}

struct error *branch_sums_load(struct branch_sums *sums, const struct selection *selection,
                               const struct selected_recording *recording, bool with_ranges)
{
    struct database *database = selection->database;
    CLEANUP(summing_free)
    struct summing s = {sums, recording, .with_ranges = with_ranges,
                        .has_where = selection->request->filters.where};
    s.from_totals = !with_ranges && !s.has_where && !recording->is_filtered;
    AUTO_TEXT columns = {0};
    text_add(&columns, "binary_id, offset, 1");
    add_code_filters(&columns, &selection->request->filters, recording->base);
    branch_sums_free(sums);
    vec_extend(&sums->code, 1);
    TRY(scan_table(database, recording->base, "_code", text_string(&columns), add_code, sums));
    TRY(load_id_map(database, recording->base, "_locations", "code_id", &s.code_of_location));
    TRY(scan_table(
        database, recording->base, "_edges",
        "event_id, from_id, to_id, ifnull(mispredicted, -1), type, aborted, count, timed_count, cycles_sum",
        add_edge, &s));
    if (s.has_where)
        TRY(load_positions(&s, selection));
    struct scan scan = {SCAN_ID, add_stack, &s, .join = "CROSS JOIN _branch_stacks b ON b.id = s.id",
                        .text = "b.entries"};
    return s.from_totals ? NULL : scan_samples(selection, recording, &scan);
}

void branch_sums_free(struct branch_sums *sums)
{
    vec_free(&sums->edges);
    interner_free(&sums->ranges);
    vec_free(&sums->code);
    string_pool_free(&sums->types);
    sums->dropped_ranges = 0;
}
