/* `sharing`: contended cache lines, and who reads and writes one of them. */
#include "model/data.h"
#include "query/contention.h"
#include "query/grouping.h"
#include "query/line_choice.h"
#include "query/notes.h"
#include "query/reports.h"

#define DETAIL_KEYS "line_offset,data_member,tid,symbol,line,pid"

struct detail {
    struct access_counts counts;
    uint64_t size; /* of its widest access; or 0 */
};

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

/* NULL if there is none. */
static const char *fix_of(const struct contended_line *line, struct text *fix)
{
    fix->count = 0;
    if (line->has_parties)
        describe_fix(line->verdict, line->parties, line->line_size, fix);
    return fix->count ? text_string(fix) : NULL;
}

/* Many lines often have one cause, so each fix is told once. */
static struct error *write_fixes(const struct contention *contention, const struct ranking *lines,
                                 struct row_sink *sink)
{
    enum { MOST_FIXES = 5 };
    CLEANUP(string_pool_free) struct string_pool told = {0};
    AUTO_TEXT fix = {0};
    AUTO_TEXT prose = {0};
    vec_each (id, lines) {
        uint32_t known = told.table.count;
        if (known == MOST_FIXES || string_pool_id(&told, fix_of(line_at(contention, *id), &fix)) <= known)
            continue;
        text_format(&prose, "  %#llx: ", (unsigned long long)line_at(contention, *id)->address);
        text_add_printable(&prose, span_of(text_string(&fix)));
        text_add(&prose, ".\n");
    }
    return show_prose("What to change", &prose, sink);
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
        {"pid", STYLE_PLAIN, 4},          {"cache_line", STYLE_ADDRESS, 0}, {"object", STYLE_PATH, 0},
        {"verdict", STYLE_PLAIN, 0},      {"hitm", STYLE_COUNT, 0},         {"loads", STYLE_COUNT, 1},
        {"stores", STYLE_COUNT, 1},       {"threads", STYLE_COUNT, 2},      {"cost", STYLE_AMOUNT, 0},
        {"share", STYLE_SHARE, 3},        {"locked", STYLE_COUNT, 5},       {"peer", STYLE_COUNT, 6},
        {"recording_id", STYLE_PLAIN, 7}, {"fix", STYLE_PLAIN, 0}};
    AUTO_VEC struct ranking lines = {0};
    AUTO_TEXT names = {0};
    AUTO_TEXT fix = {0};
    sum_t whole = 0;
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        whole += line_at(contention, id)->counts.cost;
    size_t available =
        rank_all(&lines, contention->lines.count, request->limit, costliest_line_first, contention);
    struct result result = result_for(request, sink);
    result_add_columns(&result, columns,
                       LENGTH(columns) - sink->for_people); /* a table has the fixes below it */
    result_begin(&result, NULL);
    vec_each (id, &lines) {
        const struct contended_line *line = line_at(contention, *id);
        const struct access_counts *n = &line->counts;
        struct value values[] = {integer_value((int64_t)line->pid),
                                 integer_value((int64_t)line->address),
                                 object_of(line, &names),
                                 text_value(line->verdict),
                                 count_if(line->told.transfers, n->hitm),
                                 count_if(n->loads || line->told.loads, n->loads),
                                 count_if(n->stores || line->told.stores, n->stores),
                                 count_value(line->threads),
                                 count_if(n->timed, n->cost),
                                 ratio_value(n->cost, n->timed ? whole : 0),
                                 count_value(n->locked),
                                 count_if(line->told.transfers, n->peer),
                                 integer_value(line->recording_id),
                                 text_value(fix_of(line, &fix))};
        result_add_values(&result, values, result.columns.count);
        result_send(&result);
    }
    result.if_empty = "No cache line is contended.";
    TRY(result_end(&result, available));
    TRY(sink->for_people ? write_fixes(contention, &lines, sink) : NULL);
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
    static const struct column columns[] = {{"loads", STYLE_COUNT, 0},  {"stores", STYLE_COUNT, 0},
                                            {"hitm", STYLE_COUNT, 0},   {"cost", STYLE_AMOUNT, IF_EMPTY},
                                            {"locked", STYLE_COUNT, 5}, {"size", STYLE_PLAIN, 3}};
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
        const struct detail *sum = grouping_state(details, *group);
        const struct access_counts *n = &sum->counts;
        struct value values[] = {count_if(n->loads || contention->kinds.has_loads, n->loads),
                                 count_if(n->stores || contention->kinds.has_stores, n->stores),
                                 count_if(n->hitm || !contention->kinds.lacks_transfers, n->hitm),
                                 count_if(n->timed, n->cost),
                                 count_value(n->locked),
                                 count_if(sum->size, sum->size)};
        grouping_add_values(details, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    result.if_empty = contention->wanted ? "No contended line holds a variable or a type of this name."
                                         : "No sample touched this cache line.";
    return result_end(&result, available);
}

static struct error *conclude_details(const struct contention *contention, const struct request *request,
                                      struct row_sink *sink)
{
    AUTO_VEC struct ranking lines = {0};
    AUTO_TEXT fix = {0};
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        if (!contention->wanted || line_at(contention, id)->holds_wanted)
            vec_push(&lines, id);
    rank(&lines, 0, costliest_line_first, contention);
    if (lines.count > 1 && !contention->wanted)
        monitor_notice(
            request->monitor,
            "%u address spaces have a line of their own at this address; pick one with --pid or -r.",
            contention->lines.count);
    else if (lines.count)
        monitor_notice(request->monitor, "Verdict%s: %s.", lines.count > 1 ? " on the costliest line" : "",
                       line_at(contention, lines.items[0])->verdict);
    if (!sink->for_people && lines.count && fix_of(line_at(contention, lines.items[0]), &fix))
        monitor_notice(request->monitor, "%s.", text_string(&fix));
    return sink->for_people ? write_fixes(contention, &lines, sink) : NULL;
}

static void add_details(const void *context, void *const *states, const struct batch *batch,
                        const uint64_t *const *inputs)
{
    (void)inputs;
    const struct contention *contention = context;
    batch_each (row, batch) {
        struct detail *detail = *states++;
        uint64_t size = access_flags(&contention->kinds, batch, row) >> SIZE_SHIFT;
        count_access(&contention->kinds, &detail->counts, batch, row);
        size = size ? size : instruction_access_size(contention->tables, touch_of(batch, row));
        detail->size = MAX(detail->size, size);
    }
}

static void merge_details(void *into, const void *from)
{
    merge_access_counts(into, from);
    ((struct detail *)into)->size = MAX(((struct detail *)into)->size, ((const struct detail *)from)->size);
}

/* A name stands for the contended lines that hold it, so those are found first. */
static struct error *choose_named_lines(struct sharing *sharing, const char *name)
{
    struct contention *contention = &sharing->contention;
    AUTO_SCAN scan = {0};
    contention->wanted = name;
    TRY(contention_plan(contention, &sharing->selection, false, &scan));
    TRY(scan_run(&scan));
    TRY(contention_finish(contention));
    sharing->lines.places = contention->places;
    contention->places = (struct places){0};
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        if (line_at(contention, id)->holds_wanted)
            intern(&sharing->lines.lines, struct place, &line_at(contention, id)->place, NULL);
    sharing->selection.conditions.lines = &sharing->lines;
    return NULL;
}

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct sharing *sharing = state;
    if (request->by && !request->line)
        return usage_error("`sharing` takes --by only with --line");
    TRY(request->by ? keys_add(&sharing->details.keys, request->by) : NULL);
    TRY(keys_check_bucket(&sharing->details.keys, request));
    TRY(select_samples(request, SUBJECT_MEMORY, &sharing->selection));
    if (!request->line)
        return contention_plan(&sharing->contention, &sharing->selection, false, scan);
    uint64_t address;
    bool is_name;
    TRY(read_line_option(&sharing->selection, &address, &is_name));
    TRY(is_name ? choose_named_lines(sharing, request->line)
                : contention_plan(&sharing->contention, &sharing->selection, true, scan));
    TRY(is_name ? NULL : choose_line(&sharing->selection, address, &sharing->lines));
    if (!request->by)
        TRY(keys_add(&sharing->details.keys, is_name ? "cache_line," DETAIL_KEYS : DETAIL_KEYS));
    struct aggregate counts = {sizeof(struct detail),     ACCESS_FIELDS | DATA_FIELDS,
                               .add = add_details,        .merge = merge_details,
                               .begin = contention_begin, .context = &sharing->contention};
    return grouping_plan(&sharing->details, &sharing->selection, &counts, scan);
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct sharing *sharing = state;
    struct contention *contention = &sharing->contention;
    selection_describe(&sharing->selection);
    TRY(contention->wanted ? NULL : contention_finish(contention));
    if (contention->kinds.lacks_transfers && !request->line)
        monitor_notice(request->monitor,
                       "These events report no transfers between caches, so a line counts as contended "
                       "if one thread writes it and another uses it.");
    if (contention->transfers_without_address)
        monitor_notice(request->monitor, "HITM samples without an address, which are in no row: %s.",
                       with_commas((int64_t)contention->transfers_without_address).text);
    if (!request->line)
        return write_lines(contention, request, sink);
    TRY(write_details(contention, &sharing->details, request, sink));
    return conclude_details(contention, request, sink);
}

static void release(void *state)
{
    struct sharing *sharing = state;
    grouping_free(&sharing->details);
    contention_free(&sharing->contention);
    line_set_free(&sharing->lines);
    selection_free(&sharing->selection);
}

const struct report sharing_report = {
    {"sharing", "", "Contended cache lines: false and true sharing",
     "line by own bucket rows recording filters",
     "A line is contended if a load found it modified in another core's "
     "cache (HITM), or got it from a peer. The verdict is "
     "false_sharing if threads use different bytes, true_sharing if they "
     "share a written one, mixed if both happen, and unknown "
     "if the samples are too few. A locked load counts as a write. --line shows the bytes and fields that "
     "each thread touched. Both end in what to pad, align or move.\n\n"
     "Examples:\n"
     "  perfdb sharing\n"
     "  perfdb sharing --line 0x55d0c4a04040\n"
     "  perfdb sharing --line counters\n"},
    0,
    25,
    sizeof(struct sharing),
    plan,
    finish,
    release};
