/* `precision`: how exact each event's IPs are, and how far the interrupt skidded past them. */
#include "query/engine/keys.h"
#include "query/engine/tally.h"
#include "query/notes.h"
#include "query/reports.h"

enum { BLAME_ROWS = 10, MOST_UNDECIDED_PERCENT = 5 };

struct skid {
    uint64_t samples, exact, measured, skidded, other_function, undecided;
};

struct blame {
    uint64_t precise, at_interrupt;
};

struct precision {
    struct selection selection;
    const struct tables *tables;
    struct id_map code_of_location;
    struct tally pairs; /* counts, by two words: event << 1 | exact, and code << 32 | the interrupt's code */
    VEC(struct skid) skids; /* every recording's events, in turn */
    struct key_list keys;
    struct classes functions;
    VEC(struct blame) blames; /* by class */
    uint64_t measured;
};

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct precision *p = context;
    p->tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, CODE_TABLES | TABLE_BIT(TABLE_CONTEXTS)));
    TRY(load_code_of_locations(recording->dataset, &p->code_of_location));
    return classes_begin(&p->functions, recording->dataset);
}

static void count_rows(void *context, void *const *states, const struct batch *batch)
{
    (void)context;
    for (size_t i = 0; i < batch->count; i++)
        ++*(uint64_t *)states[i];
}

static void merge_pairs(const void *context, void *into, const void *from)
{
    (void)context;
    merge_counts(into, from, 1);
}

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct precision *p = context;
    uint64_t *keys = workspace_vectors(workspace, 2);
    batch_each (row, batch) {
        const struct context_row *who = vec_at(&p->tables->contexts, batch->fields[FIELD(context)][row]);
        uint64_t interrupt =
            who->exact_ip == 1 ? id_map_get(&p->code_of_location, batch->fields[FIELD(interrupt)][row]) : 0;
        keys[2 * row] = (uint64_t)who->event << 1 | (who->exact_ip == 1);
        keys[2 * row + 1] = interrupt ? batch->fields[FIELD(code)][row] << 32 | interrupt : 0;
    }
    tally_add(&p->pairs, workspace->worker, keys, batch, count_rows, NULL);
}

static struct blame *blame_of(struct precision *p, uint32_t code)
{
    uint32_t class = class_of(&p->functions, code);
    vec_extend(&p->blames, (size_t) class + 1);
    return &p->blames.items[class];
}

static void add_skid(struct precision *p, struct skid *skid, uint32_t code, uint32_t interrupted,
                     uint64_t count)
{
    uint32_t symbol = vec_at(&p->tables->sources, code)->symbol;
    skid->measured += count;
    p->measured += count;
    blame_of(p, code)->precise += count;
    blame_of(p, interrupted)->at_interrupt += count;
    if (code == interrupted)
        return;
    skid->skidded += count;
    if (binary_of_code(p->tables, code) != binary_of_code(p->tables, interrupted) ||
        symbol != vec_at(&p->tables->sources, interrupted)->symbol)
        skid->other_function += count;
    else if (!symbol)
        skid->undecided += count;
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    struct precision *p = context;
    size_t first = p->skids.count;
    vec_extend(&p->skids, first + recording->events.count);
    tally_finish(&p->pairs);
    tally_each (pair, &p->pairs) {
        const uint64_t *key = tally_key(&p->pairs, pair);
        uint64_t count = *(const uint64_t *)tally_state(&p->pairs, pair);
        size_t event = (key[0] >> 1) - 1;
        if (event >= recording->events.count)
            continue;
        struct skid *skid = &p->skids.items[first + event];
        skid->samples += count;
        skid->exact += key[0] & 1 ? count : 0;
        /* Under DWARF the chain holds only the kernel's part, so its skid would be that of kernel code alone.
         */
        if (key[1] && !same_text(recording->events.items[event].row->call_graph, "dwarf"))
            add_skid(p, skid, (uint32_t)(key[1] >> 32), (uint32_t)key[1], count);
    }
    tally_free(&p->pairs);
    return NULL;
}

struct listed_event {
    const struct selected_event *event;
    const struct skid *skid;
    int64_t recording_id;
};

static int most_samples_first(const void *a, const void *b)
{
    const struct skid *x = ((const struct listed_event *)a)->skid;
    const struct skid *y = ((const struct listed_event *)b)->skid;
    return x->samples != y->samples ? COMPARE(y->samples, x->samples) : COMPARE(x, y);
}

/* A chain that always starts at the sample's own IP was not taken at the interrupt, and says nothing of skid.
 */
static void add_event_values(struct result *result, struct listed_event listed)
{
    const struct skid *skid = listed.skid;
    bool known = skid->skidded;
    bool named = known && (skid->other_function || skid->undecided < skid->skidded);
    bool is_settled = named && 100 * skid->undecided <= MOST_UNDECIDED_PERCENT * skid->measured;
    struct value values[] = {
        text_value(listed.event->row->name),
        text_value(listed.event->row->mechanism),
        count_value(listed.event->row->precise_ip),
        count_if(listed.event->row->precise_distribution != UNKNOWN, listed.event->row->precise_distribution),
        count_value(skid->samples),
        count_value(skid->exact),
        ratio_value(skid->exact, skid->samples),
        count_if(known, skid->measured),
        count_if(known, skid->skidded),
        count_if(named, skid->other_function),
        ratio_value(skid->other_function, is_settled ? skid->measured : 0),
        count_if(known, skid->undecided),
        integer_value(listed.recording_id)};
    result_add_values(result, values, LENGTH(values));
}

static struct error *write_events(const struct precision *p, const struct question *question,
                                  struct row_sink *sink, bool *has_skid)
{
    static const struct column columns[] = {{"event", STYLE_PLAIN, 0},
                                            {"mechanism", STYLE_PLAIN, 0},
                                            {"precise_ip", STYLE_PLAIN, 0},
                                            {"precise_distribution", STYLE_PLAIN, 4},
                                            {"samples", STYLE_COUNT, 0},
                                            {"exact", STYLE_COUNT, 5},
                                            {"exact_share", STYLE_FRACTION, 0},
                                            {"skid_measured", STYLE_COUNT, 6},
                                            {"skid_samples", STYLE_COUNT, 2},
                                            {"skid_other_function", STYLE_COUNT, 3},
                                            {"misplaced", STYLE_FRACTION, IF_EMPTY},
                                            {"skid_undecided", STYLE_COUNT, 7},
                                            {"recording_id", STYLE_PLAIN, 8}};
    AUTO_VEC VEC(struct listed_event) events = {0};
    const struct skid *skid = p->skids.items;
    uint64_t undecided = 0;
    vec_each (recording, &p->selection.recordings) {
        for (size_t i = 0; i < recording->events.count; i++, skid++) {
            if (recording->events.items[i].chosen)
                vec_push(&events,
                         (struct listed_event){&recording->events.items[i], skid, recording->row->id});
            *has_skid |= skid->skidded > 0;
            undecided += skid->undecided;
        }
    }
    vec_sort(&events, most_samples_first);
    struct result result = result_for(question, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    for (size_t i = 0; i < events.count && (!question->limit || i < question->limit); i++) {
        add_event_values(&result, events.items[i]);
        result_send(&result);
    }
    TRY(result_end(&result, events.count));
    if (undecided)
        monitor_tell(question->monitor, NOTE("skid_undecided", COUNTED("samples", undecided)), "%s",
                     inflected((int64_t)undecided,
                               "# sample{|s} skidded within code that has no names, so whether "
                               "{it left its|they left their} function is unknown.")
                         .text);
    return NULL;
}

static int64_t excess_of(const struct precision *p, uint32_t group)
{
    return (int64_t)(p->blames.items[group].at_interrupt - p->blames.items[group].precise);
}

static int most_misjudged_first(const void *context, uint32_t a, uint32_t b)
{
    const struct precision *p = context;
    int64_t x = excess_of(p, a);
    int64_t y = excess_of(p, b);
    int order = llabs(x) != llabs(y) ? COMPARE(llabs(y), llabs(x)) : COMPARE(y, x);
    return order ? order : classes_compare(&p->functions, &p->selection.question->session->texts, a, b);
}

static struct error *write_blame(const struct precision *p, const struct question *question,
                                 const char *title, struct row_sink *sink)
{
    static const struct column columns[] = {{"samples", STYLE_COUNT, 0},
                                            {"interrupt_samples", STYLE_COUNT, 0},
                                            {"excess", STYLE_COUNT, 0},
                                            {"excess_share", STYLE_CHANGE, 1}};
    AUTO_VEC struct ranking groups = {0};
    for (uint32_t group = 1; group < p->blames.count; group++)
        if (excess_of(p, group))
            vec_push(&groups, group);
    size_t available = rank(&groups, title ? BLAME_ROWS : question->limit, most_misjudged_first, p);
    struct result result = result_for(question, sink);
    keys_add_columns(&p->keys, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, title);
    vec_each (group, &groups) {
        struct blame blame = p->blames.items[*group];
        struct value values[] = {count_value(blame.precise), count_value(blame.at_interrupt),
                                 integer_value(excess_of(p, *group)),
                                 real_value((double)excess_of(p, *group) / (double)p->measured)};
        class_add_values(&p->functions, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, title ? 0 : available);
}

static void release(void *state)
{
    struct precision *p = state;
    selection_free(&p->selection);
    vec_free(&p->code_of_location);
    tally_free(&p->pairs);
    vec_free(&p->skids);
    classes_free(&p->functions);
    vec_free(&p->blames);
}

struct options {
    bool blame;
};

static const struct option_info options[] = {{"blame", NULL, INTO(struct options, blame),
                                              "list the functions that an imprecise profile would misjudge"}};

static bool wants_blame(const struct question *question)
{
    return ((const struct options *)question->options)->blame || question->by.count;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct precision *p = state;
    TRY(keys_add_asked(&p->keys, question, "symbol"));
    for (size_t i = 0; i < p->keys.count; i++)
        if (!is_key_of_code(p->keys.items[i].column))
            return usage_error("`precision` takes only keys of code, such as symbol, line or dso");
    classes_init(&p->functions, &p->keys, FIELD(code), true);
    TRY(select_samples(question, SUBJECT_ALL_EVENTS, &p->selection));
    p->pairs = (struct tally){2, sizeof(uint64_t), .merge = merge_pairs};
    scan_add(scan, (struct consumer){&p->selection, NEEDS(context) | NEEDS(code) | NEEDS(interrupt), 0,
                                     begin_recording, add_batch, end_recording, .context = p});
    return NULL;
}

static void note_missing_skid(const struct selection *selection)
{
    bool only_faults = selection->recordings.count;
    chosen_each (event, selection)
        only_faults &= event->auxiliary || ends_with(event->period_unit, "_faults");
    monitor_tell(
        selection->question->monitor, NOTE("no_skid"), "%s",
        only_faults ? "A page fault's IP is that of the very instruction, so there is no skid to measure."
                    : "Skid cannot be measured here. It takes a precise event with frame-pointer or LBR call "
                      "chains: `perf record -e cycles:pp -g -- COMMAND`.");
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    const struct precision *p = state;
    bool has_skid = false;
    if (wants_blame(question))
        TRY(write_blame(p, question, NULL, sink));
    else
        TRY(write_events(p, question, sink, &has_skid));
    if (has_skid && sink->for_people)
        return write_blame(p, question, "What an imprecise profile would have blamed", sink);
    if (!has_skid && !(p->measured && wants_blame(question)))
        note_missing_skid(&p->selection);
    return NULL;
}

const struct report precision_report = {{"precision", "",
                                         "How exact each event's IPs are, and the measured skid",
                                         "by rows order recording filters",
                                         "`precise_ip` is what was asked for, and `exact` how many samples "
                                         "got it. A precise sample's call chain starts where the interrupt "
                                         "landed, which is where an imprecise profile would have put it: "
                                         "`skid_samples` counts those that differ, `skid_other_function` "
                                         "those in another function, and `misplaced` is their share.\n\n"
                                         "Examples:\n"
                                         "  perfdb precision\n"
                                         "  perfdb precision --blame --by line\n",
                                         .options = OPTIONS(options, struct options)},
                                        .table_rows = 25,
                                        .state_size = sizeof(struct precision),
                                        plan,
                                        finish,
                                        release};
