/* `precision`: how exact each event's IPs are, and how far the interrupt skidded past them. */
#include "query/grouping.h"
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
    const struct selected_recording *recording;
    struct id_map event_and_exact, code_of_location, binary_of_code, symbol_of_code;
    VEC(struct skid) skids; /* every recording's events, in turn */
    size_t first_skid;
    struct grouping functions;
    VEC(struct blame) blames;
    uint64_t measured;
};

static struct blame *blame_of(struct precision *p, uint64_t code)
{
    uint32_t group = grouping_group(&p->functions, &(struct scanned){.code = code});
    vec_extend(&p->blames, (size_t)group + 1);
    return &p->blames.items[group];
}

static void add_skid(struct precision *p, struct skid *skid, uint64_t code, uint64_t interrupted)
{
    uint32_t symbols[] = {id_map_get(&p->symbol_of_code, code), id_map_get(&p->symbol_of_code, interrupted)};
    skid->measured++;
    p->measured++;
    blame_of(p, code)->precise++;
    blame_of(p, interrupted)->at_interrupt++;
    if (code == interrupted)
        return;
    skid->skidded++;
    if (id_map_get(&p->binary_of_code, code) != id_map_get(&p->binary_of_code, interrupted) ||
        symbols[0] != symbols[1])
        skid->other_function++;
    else if (!symbols[0])
        skid->undecided++;
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct precision *p = context;
    uint32_t packed = id_map_get(&p->event_and_exact, sample->context);
    size_t event = (size_t)(packed >> 1) - 1;
    if (event >= p->recording->events.count)
        return;
    struct skid *skid = &p->skids.items[p->first_skid + event];
    skid->samples++;
    skid->exact += packed & 1;
    /* Under DWARF the chain holds only the kernel's part, so its skid would be that of kernel code alone. */
    if (packed & 1 && sample->interrupt && strcmp(p->recording->events.items[event].call_graph, "dwarf") != 0)
        add_skid(p, skid, sample->code, id_map_get(&p->code_of_location, sample->interrupt));
}

static struct error *add_recording(struct precision *p, const struct selected_recording *recording)
{
    struct database *database = p->selection.database;
    p->recording = recording;
    p->first_skid = p->skids.count;
    vec_extend(&p->skids, p->first_skid + recording->events.count);
    TRY(load_id_map(database, recording->base, "_contexts", "event_id << 1 | exact_ip", &p->event_and_exact));
    TRY(load_id_map(database, recording->base, "_locations", "code_id", &p->code_of_location));
    TRY(load_id_map(database, recording->base, "_code", "binary_id", &p->binary_of_code));
    TRY(load_id_map(database, recording->base, "_sources", "symbol_id", &p->symbol_of_code));
    TRY(grouping_load(&p->functions, &p->selection, recording));
    return scan_samples(&p->selection, recording,
                        &(struct scan){.columns = SCAN_CONTEXT | SCAN_CODE | SCAN_INTERRUPT,
                                       .visit = add_sample,
                                       .context = p});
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
        text_value(listed.event->name),
        text_value(listed.event->mechanism),
        integer_value(listed.event->precise_ip),
        count_if(listed.event->precise_distribution >= 0, (uint64_t)listed.event->precise_distribution),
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

static struct error *write_events(const struct precision *p, const struct request *request,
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
                vec_push(&events, (struct listed_event){&recording->events.items[i], skid, recording->id});
            *has_skid |= skid->skidded > 0;
            undecided += skid->undecided;
        }
    }
    vec_sort(&events, most_samples_first);
    struct result result = result_for(request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    for (size_t i = 0; i < events.count && (!request->limit || i < request->limit); i++) {
        add_event_values(&result, events.items[i]);
        result_send(&result);
    }
    TRY(result_end(&result, events.count));
    if (undecided)
        monitor_notice(request->monitor, "%s",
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
    return order ? order : grouping_compare(&p->functions, a, b);
}

static struct error *write_blame(const struct precision *p, const struct request *request, const char *title,
                                 struct row_sink *sink)
{
    static const struct column columns[] = {{"samples", STYLE_COUNT, 0},
                                            {"interrupt_samples", STYLE_COUNT, 0},
                                            {"excess", STYLE_COUNT, 0},
                                            {"excess_share", STYLE_CHANGE, 1}};
    AUTO_VEC struct ranking groups = {0};
    for (uint32_t group = 1; group < p->blames.count; group++)
        if (excess_of(p, group))
            vec_push(&groups, group);
    size_t available = rank(&groups, title ? BLAME_ROWS : request->limit, most_misjudged_first, p);
    struct result result = result_for(request, sink);
    grouping_add_columns(&p->functions, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, title);
    vec_each (group, &groups) {
        struct blame blame = p->blames.items[*group];
        struct value values[] = {count_value(blame.precise), count_value(blame.at_interrupt),
                                 integer_value(excess_of(p, *group)),
                                 real_value((double)excess_of(p, *group) / (double)p->measured)};
        grouping_add_values(&p->functions, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, title ? 0 : available);
}

static void precision_free(struct precision *p)
{
    selection_free(&p->selection);
    vec_free(&p->event_and_exact);
    vec_free(&p->code_of_location);
    vec_free(&p->binary_of_code);
    vec_free(&p->symbol_of_code);
    vec_free(&p->skids);
    grouping_free(&p->functions);
    vec_free(&p->blames);
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    CLEANUP(precision_free) struct precision p = {0};
    TRY(grouping_add_keys(&p.functions, request->by ? request->by : "symbol"));
    for (size_t i = 0; i < p.functions.key_count; i++)
        if (p.functions.keys[i].key->source != FROM_CODE)
            return usage_error("`precision` takes only keys of code, such as symbol, line or dso");
    TRY(select_samples(request, SUBJECT_ALL_EVENTS, &p.selection));
    vec_each (recording, &p.selection.recordings)
        TRY(add_recording(&p, recording));
    bool has_skid = false;
    if (request->blame || request->by)
        TRY(write_blame(&p, request, NULL, sink));
    else
        TRY(write_events(&p, request, sink, &has_skid));
    if (has_skid && sink->for_people)
        return write_blame(&p, request, "What an imprecise profile would have blamed", sink);
    if (!has_skid && !(p.measured && (request->blame || request->by)))
        monitor_notice(
            request->monitor,
            "Skid cannot be measured here. It takes a precise event with frame-pointer or LBR call chains: "
            "`perf record -e cycles:pp -g -- COMMAND`.");
    return NULL;
}

const struct report precision_report = {{"precision", "",
                                         "How exact each event's IPs are, and the measured skid",
                                         "blame by rows recording filters",
                                         "`precise_ip` is what was asked for, and `exact` how many samples "
                                         "got it. A precise sample's call chain starts where the interrupt "
                                         "landed, which is where an imprecise profile would have put it: "
                                         "`skid_samples` counts those that differ, `skid_other_function` "
                                         "those in another function, and `misplaced` is their share.\n\n"
                                         "Examples:\n"
                                         "  perfdb precision\n"
                                         "  perfdb precision --blame --by line\n"},
                                        0,
                                        25,
                                        run};
