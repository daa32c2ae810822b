/* `sharing`: contended cache lines, and who reads and writes one of them. */
#include "base/parse.h"
#include "query/contention.h"
#include "query/grouping.h"
#include "query/line_choice.h"
#include "query/notes.h"
#include "query/reports.h"

struct sharing {
    struct selection selection;
    struct contention contention;
    struct line_set lines;
    struct grouping details; /* of --line: its samples by offset, thread and code */
};

static const struct contended_line *line_at(const struct contention *contention, uint32_t id)
{
    return interned(&contention->lines, struct contended_line, id);
}

static int costliest_line_first(const void *context, uint32_t a, uint32_t b)
{
    const struct contended_line *x = line_at(context, a);
    const struct contended_line *y = line_at(context, b);
    if (x->counts.cost != y->counts.cost)
        return COMPARE(y->counts.cost, x->counts.cost);
    if (x->counts.hitm != y->counts.hitm)
        return COMPARE(y->counts.hitm, x->counts.hitm);
    return x->counts.samples != y->counts.samples ? COMPARE(y->counts.samples, x->counts.samples)
                                                  : COMPARE(x->first_seen, y->first_seen);
}

static struct value object_of(const struct contended_line *line, struct text *names)
{
    names->count = 0;
    for (size_t i = 0; i < LENGTH(line->objects) && line->objects[i]; i++)
        text_add_item(names, ", ", line->objects[i]);
    return text_value(names->count ? text_string(names) : line->mapping);
}

/* Another process may have a line of its own at the same address. */
static void suggest_details(const struct contention *contention, const struct contended_line *line,
                            const struct request *request)
{
    bool is_ambiguous = false;
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        is_ambiguous |=
            line_at(contention, id)->address == line->address && line_at(contention, id)->pid != line->pid;
    AUTO_FREE char *pid = xformat("%lld", (long long)line->pid);
    struct request narrowed = *request;
    narrowed.filters.pid = is_ambiguous ? pid : narrowed.filters.pid;
    AUTO_FREE char *command = xformat("sharing --line %#llx", (unsigned long long)line->address);
    AUTO_FREE char *whole = suggested_command(&narrowed, command, WITH_FILTERS);
    monitor_notice(request->monitor, "See who touches the first with `%s`.", whole);
}

static struct error *write_lines(const struct contention *contention, const struct request *request,
                                 struct row_sink *sink)
{
    static const struct column columns[] = {
        {"pid", STYLE_PLAIN, 4},         {"cache_line", STYLE_ADDRESS, 0}, {"object", STYLE_PATH, 0},
        {"verdict", STYLE_PLAIN, 0},     {"hitm", STYLE_COUNT, 0},         {"loads", STYLE_COUNT, 1},
        {"stores", STYLE_COUNT, 1},      {"threads", STYLE_COUNT, 2},      {"cost", STYLE_AMOUNT, 0},
        {"share", STYLE_SHARE, 3},       {"locked", STYLE_COUNT, 5},       {"peer", STYLE_COUNT, 6},
        {"recording_id", STYLE_PLAIN, 7}};
    AUTO_VEC struct ranking lines = {0};
    AUTO_TEXT names = {0};
    sum_t whole = 0;
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        whole += line_at(contention, id)->counts.cost;
    size_t available =
        rank_all(&lines, contention->lines.count, request->limit, costliest_line_first, contention);
    struct result result = result_for(request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (id, &lines) {
        const struct contended_line *line = line_at(contention, *id);
        const struct access_counts *n = &line->counts;
        struct value values[] = {integer_value((int64_t)line->pid),
                                 integer_value((int64_t)line->address),
                                 object_of(line, &names),
                                 text_value(line->verdict),
                                 count_if(!line->transfers_unknown, n->hitm),
                                 count_if(n->loads || !line->loads_unknown, n->loads),
                                 count_if(n->stores || !line->stores_unknown, n->stores),
                                 count_value(line->threads),
                                 count_if(n->timed, n->cost),
                                 ratio_value(n->cost, n->timed ? whole : 0),
                                 count_value(n->locked),
                                 count_if(!line->transfers_unknown, n->peer),
                                 integer_value(line->recording_id)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    result.if_empty = "No cache line is contended.";
    TRY(result_end(&result, available));
    if (lines.count)
        suggest_details(contention, line_at(contention, lines.items[0]), request);
    return NULL;
}

static int by_offset(const void *details, uint32_t a, uint32_t b)
{
    return grouping_compare(details, a, b);
}

static int costliest_use_first(const void *details, uint32_t a, uint32_t b)
{
    const struct access_counts *x = grouping_state(details, a);
    const struct access_counts *y = grouping_state(details, b);
    int order = x->cost != y->cost ? COMPARE(y->cost, x->cost) : COMPARE(y->samples, x->samples);
    return order ? order : by_offset(details, a, b);
}

/*
 * Cuts the ranked uses down for a table. The costliest use of each offset comes before any second one, so
 * that no offset is hidden; and a person reads them best in the order in which they lie in the line.
 */
static void choose_for_table(const struct grouping *details, const struct request *request,
                             struct ranking *groups)
{
    int key = keys_find(&details->keys, "line_offset");
    CLEANUP(interner_free) struct interner offsets = {0};
    AUTO_VEC struct ranking others = {0};
    size_t leading = 0;
    vec_each (group, groups) {
        bool is_first = false;
        if (key >= 0)
            intern(&offsets, uint64_t, &(uint64_t){grouping_word(details, *group, (size_t)key)}, &is_first);
        if (is_first)
            groups->items[leading++] = *group;
        else
            vec_push(&others, *group);
    }
    for (size_t i = 0; i < others.count; i++)
        groups->items[leading + i] = others.items[i];
    if (request->limit)
        groups->count = MIN(groups->count, MAX(request->limit, request->limit_is_default ? leading : 0));
    rank(groups, 0, by_offset, details);
}

static struct error *write_details(const struct contention *contention, struct grouping *details,
                                   const struct request *request, struct row_sink *sink)
{
    static const struct column columns[] = {{"loads", STYLE_COUNT, 0},
                                            {"stores", STYLE_COUNT, 0},
                                            {"hitm", STYLE_COUNT, 0},
                                            {"cost", STYLE_AMOUNT, IF_EMPTY},
                                            {"locked", STYLE_COUNT, 5}};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(
        details, &(struct ranker){sink->for_people ? 0 : request->limit, costliest_use_first, details, NULL},
        &groups, &available));
    if (sink->for_people)
        choose_for_table(details, request, &groups);
    struct result result = result_for(request, sink);
    keys_add_columns(&details->keys, &result);
    vec_each (column, &result.columns)
        column->dispensable = !request->by && has_word("pid comm", column->name) ? 4 : IF_EMPTY;
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        const struct access_counts *n = grouping_state(details, *group);
        struct value values[] = {count_if(n->loads || contention->has_loads, n->loads),
                                 count_if(n->stores || contention->has_stores, n->stores),
                                 count_if(n->hitm || !contention->by_writers, n->hitm),
                                 count_if(n->timed, n->cost), count_value(n->locked)};
        grouping_add_values(details, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    result.if_empty = "No sample touched this cache line.";
    TRY(result_end(&result, available));
    if (contention->lines.count > 1)
        monitor_notice(
            request->monitor,
            "%u address spaces have a line of their own at this address; pick one with --pid or -r.",
            contention->lines.count);
    else if (contention->lines.count)
        monitor_notice(request->monitor, "Verdict: %s.", line_at(contention, 1)->verdict);
    return NULL;
}

static void add_details(const void *contention, void *const *states, const struct batch *batch,
                        const uint64_t *const *inputs)
{
    (void)inputs;
    batch_each (row, batch)
        count_access(contention, *states++, batch, row);
}

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct sharing *sharing = state;
    uint64_t address = 0;
    if (request->line && !parse_hex(span_of(request->line), &address))
        return usage_error("--line takes a hexadecimal address, such as 0x7f3a12c040, and not '%s'",
                           request->line);
    if (request->by && !request->line)
        return usage_error("`sharing` takes --by only with --line");
    if (request->line)
        TRY(keys_add(&sharing->details.keys,
                     request->by ? request->by : "line_offset,data_member,tid,symbol,line,pid"));
    TRY(keys_check_bucket(&sharing->details.keys, request));
    TRY(select_samples(request, SUBJECT_MEMORY, &sharing->selection));
    TRY(contention_plan(&sharing->contention, &sharing->selection, request->line, scan));
    if (!request->line)
        return NULL;
    TRY(choose_line(&sharing->selection, address, &sharing->lines));
    struct aggregate counts = {sizeof(struct access_counts), CONTENTION_FIELDS, .add = add_details,
                               .merge = merge_access_counts, .context = &sharing->contention};
    return grouping_plan(&sharing->details, &sharing->selection, &counts, scan);
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct sharing *sharing = state;
    struct contention *contention = &sharing->contention;
    selection_describe(&sharing->selection);
    TRY(contention_finish(contention));
    if (contention->by_writers && !request->line)
        monitor_notice(request->monitor,
                       "These events report no transfers between caches, so a line counts as contended "
                       "if one thread writes it and another uses it.");
    if (contention->transfers_without_address)
        monitor_notice(request->monitor, "HITM samples without an address, which are in no row: %s.",
                       with_commas((int64_t)contention->transfers_without_address).text);
    return request->line ? write_details(contention, &sharing->details, request, sink)
                         : write_lines(contention, request, sink);
}

static void release(void *state)
{
    struct sharing *sharing = state;
    grouping_free(&sharing->details);
    contention_free(&sharing->contention);
    line_set_free(&sharing->lines);
    selection_free(&sharing->selection);
}

const struct report sharing_report = {{"sharing", "", "Contended cache lines: false and true sharing",
                                       "line by bucket rows recording filters",
                                       "A line is contended if a load found it modified in another core's "
                                       "cache (HITM), or got it from a peer. The verdict is "
                                       "false_sharing if threads use different bytes, true_sharing if they "
                                       "share a written one, mixed if both happen, and unknown "
                                       "if the samples are too few. A locked load counts as a write.\n\n"
                                       "Examples:\n"
                                       "  perfdb sharing\n"
                                       "  perfdb sharing --line 0x55d0c4a04040\n"},
                                      0,
                                      25,
                                      sizeof(struct sharing),
                                      plan,
                                      finish,
                                      release};
