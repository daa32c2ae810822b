/* `branches`: hot edges, mispredictions, straight-line blocks and the targets of indirect branches. */
#include "base/parse.h"
#include "query/branch_sums.h"
#include "query/grouping.h"
#include "query/notes.h"
#include "query/reports.h"

enum view { VIEW_EDGES, VIEW_BLOCKS, VIEW_TARGETS };
enum side { FROM, TO, SIDES };

struct row_key {
    uint32_t groups[SIDES];
};

struct branch_row {
    struct row_key key;
    struct branch_counts counts;
    uint64_t mispredicted, predictions;
    bool is_indirect, has_type;
};

struct source_sum {
    uint64_t count, targets;
};

struct branch_report {
    enum view view;
    struct grouping groupings[SIDES];
    struct grouping *sides[SIDES]; /* one grouping serves both where their keys are the same */
    struct interner rows;
    VEC(struct source_sum) sources; /* by the group of FROM */
    uint64_t whole, whole_cycles, dropped_ranges;
    bool by_source;
    struct arena column_names;
};

static struct error *add_key(struct branch_report *report, struct span name)
{
    enum side side = span_starts_with(name, "to_") ? TO : FROM;
    size_t prefix = side == TO ? strlen("to_") : span_starts_with(name, "from_") ? strlen("from_") : 0;
    const struct key *key = find_key((struct span){name.text + prefix, name.length - prefix});
    if (!key || key->source != FROM_CODE)
        return usage_error("--by is edge, function, block or target, or a list of keys such as "
                           "from_line,to_symbol; not '%.*s'",
                           (int)name.length, name.text);
    return grouping_add_keys(&report->groupings[side], key->name);
}

static bool have_same_keys(const struct grouping *a, const struct grouping *b)
{
    bool same = a->key_count == b->key_count;
    for (size_t i = 0; same && i < a->key_count; i++)
        same = a->keys[i].key == b->keys[i].key && a->keys[i].is_companion == b->keys[i].is_companion;
    return same;
}

static struct error *choose_keys(struct branch_report *report, const char *by)
{
    static const struct {
        const char *name;
        enum view view;
        const char *keys;
    } views[] = {
        {"edge", VIEW_EDGES, "from_symbol,from_offset,to_symbol,to_offset"},
        {"function", VIEW_EDGES, "from_symbol,from_dso,to_symbol,to_dso"},
        {"block", VIEW_BLOCKS, "from_symbol,from_offset,to_symbol,to_offset"},
        {"target", VIEW_TARGETS, "from_symbol,from_offset,to_symbol,to_offset"},
    };
    struct span rest = span_of(by);
    for (size_t i = 0; i < LENGTH(views); i++) {
        if (span_is(span_trim(span_of(by)), views[i].name)) {
            report->view = views[i].view;
            rest = span_of(views[i].keys);
        }
    }
    for (struct span name; span_split(&rest, ',', &name);)
        TRY(add_key(report, span_trim(name)));
    bool alike = have_same_keys(&report->groupings[FROM], &report->groupings[TO]);
    report->sides[FROM] = &report->groupings[FROM];
    report->sides[TO] = &report->groupings[alike ? FROM : TO];
    return NULL;
}

static struct branch_row *add_counts(struct branch_report *report, uint32_t from, uint32_t to,
                                     struct branch_counts counts)
{
    struct row_key key = {{grouping_group(report->sides[FROM], &(struct scanned){.code = from}),
                           grouping_group(report->sides[TO], &(struct scanned){.code = to})}};
    bool added;
    struct branch_row *row = intern_item(&report->rows, struct branch_row, &key, &added);
    row->counts =
        (struct branch_counts){row->counts.count + counts.count, row->counts.timed_count + counts.timed_count,
                               row->counts.cycles + counts.cycles};
    vec_extend(&report->sources, (size_t)key.groups[FROM] + 1);
    report->sources.items[key.groups[FROM]].count += counts.count;
    report->sources.items[key.groups[FROM]].targets += added;
    report->whole += counts.count;
    report->whole_cycles += counts.cycles;
    return row;
}

static void add_edge(struct branch_report *report, const struct summed_edge *edge)
{
    struct branch_row *row = add_counts(report, edge->from, edge->to, edge->counts);
    row->predictions += edge->mispredicted >= 0 ? edge->counts.count : 0;
    row->mispredicted += edge->mispredicted > 0 ? edge->counts.count : 0;
    row->has_type |= edge->type != NULL;
    row->is_indirect |= edge->type && starts_with(edge->type, "ind");
}

static struct error *add_recording(struct branch_report *report, const struct selection *selection,
                                   const struct selected_recording *recording)
{
    AUTO_BRANCH_SUMS sums = {0};
    TRY(branch_sums_load(&sums, selection, recording, report->view == VIEW_BLOCKS));
    TRY(grouping_load(report->sides[FROM], selection, recording));
    if (report->sides[TO] != report->sides[FROM])
        TRY(grouping_load(report->sides[TO], selection, recording));
    vec_each (edge, &sums.edges)
        if (edge->counts.count && report->view != VIEW_BLOCKS)
            add_edge(report, edge);
    for (uint32_t id = 1; id <= sums.ranges.count; id++) {
        const struct summed_range *range = interned(&sums.ranges, struct summed_range, id);
        add_counts(report, range->key.start, range->key.end, range->counts);
    }
    report->dropped_ranges += sums.dropped_ranges;
    return NULL;
}

static const struct branch_row *row_at(const struct branch_report *report, uint32_t id)
{
    return interned(&report->rows, struct branch_row, id);
}

static int hottest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct branch_report *report = context;
    const struct branch_row *x = row_at(report, a);
    const struct branch_row *y = row_at(report, b);
    const struct source_sum *sources = report->sources.items;
    int order = 0;
    if (report->by_source && x->key.groups[FROM] != y->key.groups[FROM])
        order = COMPARE(sources[y->key.groups[FROM]].count, sources[x->key.groups[FROM]].count);
    else if (report->view == VIEW_BLOCKS && x->counts.cycles != y->counts.cycles)
        order = COMPARE(y->counts.cycles, x->counts.cycles);
    else
        order = COMPARE(y->counts.count, x->counts.count);
    for (enum side side = FROM; side < SIDES && !order; side++)
        order = grouping_compare(report->sides[side], x->key.groups[side], y->key.groups[side]);
    return order;
}

/* A block lies in one binary, so it has plain names and only its end's offset. */
static const char *column_name(struct branch_report *report, enum side side, const char *key)
{
    bool is_offset = strcmp(key, "dso_offset") == 0;
    if (report->view == VIEW_BLOCKS && is_offset)
        return side == FROM ? "start_offset" : "end_offset";
    if (report->view == VIEW_BLOCKS)
        return side == FROM ? key : NULL;
    AUTO_FREE char *name = xformat("%s_%s", side == FROM ? "from" : "to", is_offset ? "offset" : key);
    return arena_text(&report->column_names, span_of(name));
}

static void add_columns(struct branch_report *report, struct result *result)
{
    static const struct column of_edges[] = {{"mispredicted_count", STYLE_COUNT, 7},
                                             {"mispredict_rate", STYLE_FRACTION, 1}};
    bool blocks = report->view == VIEW_BLOCKS;
    for (enum side side = FROM; side < SIDES; side++) {
        for (size_t i = 0; i < report->sides[side]->key_count; i++) {
            const struct key *key = report->sides[side]->keys[i].key;
            const char *name = column_name(report, side, key->name);
            unsigned dispensable = key->style == STYLE_OFFSET && side == TO && !blocks ? 2 : IF_EMPTY;
            if (name)
                result_add_column(result, name, key->style, strcmp(key->name, "dso") == 0 ? 5 : dispensable);
        }
    }
    result_add_column(result, "count", STYLE_COUNT, 0);
    result_add_column(result, "share", STYLE_SHARE, report->view == VIEW_TARGETS ? 0 : 3);
    if (!blocks)
        result_add_columns(result, of_edges, LENGTH(of_edges));
    result_add_column(result, "cycles_sum", STYLE_AMOUNT, blocks ? IF_EMPTY : 8);
    result_add_column(result, "mean_cycles", STYLE_DECIMAL, blocks ? IF_EMPTY : 4);
    if (report->view == VIEW_TARGETS)
        result_add_column(result, "targets", STYLE_COUNT, 6);
}

static void add_values(const struct branch_report *report, const struct branch_row *row,
                       struct result *result)
{
    struct source_sum source = report->sources.items[row->key.groups[FROM]];
    grouping_add_values(report->sides[FROM], row->key.groups[FROM], result);
    if (report->view == VIEW_BLOCKS)
        result_add(result, grouping_value(report->sides[TO], row->key.groups[TO],
                                          (size_t)grouping_find(report->sides[TO], "dso_offset")));
    else
        grouping_add_values(report->sides[TO], row->key.groups[TO], result);
    result_add(result, count_value(row->counts.count));
    if (report->view == VIEW_BLOCKS && report->whole_cycles)
        result_add(result, ratio_value(row->counts.cycles, report->whole_cycles));
    else
        result_add(result, ratio_value(row->counts.count,
                                       report->view == VIEW_TARGETS ? source.count : report->whole));
    if (report->view != VIEW_BLOCKS) {
        result_add(result, count_if(row->predictions, row->mispredicted));
        result_add(result, ratio_value(row->mispredicted, row->predictions));
    }
    result_add(result, count_if(row->counts.timed_count, row->counts.cycles));
    result_add(result, ratio_value(row->counts.cycles, row->counts.timed_count));
    if (report->view == VIEW_TARGETS)
        result_add(result, count_value(source.targets));
}

static struct error *write_rows(struct branch_report *report, const struct request *request,
                                struct row_sink *sink)
{
    AUTO_VEC struct ranking rows = {0};
    bool guessed = false;
    for (uint32_t id = 1; id <= report->rows.count; id++) {
        const struct branch_row *row = row_at(report, id);
        bool seems_indirect = !row->has_type && report->sources.items[row->key.groups[FROM]].targets > 1;
        if (report->view != VIEW_TARGETS || row->is_indirect || seems_indirect)
            vec_push(&rows, id);
        guessed |= report->view == VIEW_TARGETS && !row->has_type;
    }
    if (guessed)
        monitor_notice(
            request->monitor,
            "Branch types were not recorded, so any branch with several targets counts as indirect, "
            "returns too. `perf record -j any,save_type` records them.");
    report->by_source = report->view == VIEW_TARGETS && sink->for_people;
    size_t available = rank(&rows, request->limit, hottest_first, report);
    struct result result = result_for(request, sink);
    add_columns(report, &result);
    result_begin(&result, NULL);
    vec_each (id, &rows) {
        add_values(report, row_at(report, *id), &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

static struct error *check_blocks_apply(const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (event->chosen && event->all_branches)
                return NULL;
    return failure("this does not apply: only some kinds of branch were recorded, so the code between two of "
                   "them did not run straight.\n"
                   "Record with `perf record -b -- COMMAND`");
}

static void report_free(struct branch_report *report)
{
    grouping_free(&report->groupings[FROM]);
    grouping_free(&report->groupings[TO]);
    interner_free(&report->rows);
    vec_free(&report->sources);
    arena_free(&report->column_names);
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    CLEANUP(report_free) struct branch_report report = {0};
    AUTO_SELECTION selection = {0};
    TRY(choose_keys(&report, request->by ? request->by : "edge"));
    TRY(select_samples(request, SUBJECT_BRANCHES, &selection));
    if (report.view == VIEW_BLOCKS)
        TRY(check_blocks_apply(&selection));
    selection_describe(&selection);
    vec_each (recording, &selection.recordings)
        TRY(add_recording(&report, &selection, recording));
    note_dropped_ranges(request->monitor, report.dropped_ranges);
    return write_rows(&report, request, sink);
}

const struct report branches_report = {
    {"branches", "", "Hot branches, mispredictions, blocks and indirect targets", "by rows recording filters",
     "--by is one of: edge (default), each source and target; function, the same between functions; block, "
     "the straight-line code "
     "between two branches, with its cycles; target, where each indirect branch goes. It may also list code "
     "keys after from_ or to_.\n\n"
     "--dso and --symbol keep a branch if either end matches, and --where is a condition on the view "
     "`branches`.\n\n"
     "Examples:\n"
     "  perfdb branches\n"
     "  perfdb branches --by block --symbol decode\n"
     "  perfdb branches --by from_line --where mispredicted\n"},
    0,
    25,
    run};
