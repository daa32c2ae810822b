/* `branches`: hot edges, mispredictions, straight-line blocks and the targets of indirect branches. */
#include "base/parse.h"
#include "query/engine/keys.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/branches/branch_sums.h"
#include "query/reports/branches/loops.h"

enum listing { OF_EDGES, OF_BLOCKS, OF_TARGETS, OF_LOOPS };
enum side { FROM, TO, SIDES };

struct row_key {
    uint32_t classes[SIDES];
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
    enum listing view;
    struct selection selection;
    struct branch_sums sums;
    struct loops loops;
    struct key_list keys[SIDES];
    struct classes own[SIDES];
    struct classes *sides[SIDES]; /* one serves both where their keys are the same */
    struct interner rows;
    VEC(struct source_sum) sources; /* by the class of FROM, for the targets */
    uint64_t whole, whole_cycles;
    bool by_source, has_own_keys, has_addresses;
    struct arena column_names;
};

static struct error *add_key(struct branch_report *report, struct span name)
{
    enum side side = span_starts_with(name, "to_") ? TO : FROM;
    size_t prefix = side == TO ? strlen("to_") : span_starts_with(name, "from_") ? strlen("from_") : 0;
    const struct column_info *key =
        find_key((struct span){name.text + prefix, name.length - prefix}, VIEW_SAMPLES);
    if (!key || !is_key_of_code(key))
        return usage_error("--by is edge, function, block, loop or target, or a list of keys such as "
                           "from_line,to_symbol; not '%.*s'",
                           (int)name.length, name.text);
    bool adds_address = report->has_addresses && same_text(key->name, "dso_offset");
    return keys_add(&report->keys[side], adds_address ? "dso_offset,dso_addr" : key->name);
}

static bool have_same_keys(const struct key_list *a, const struct key_list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same =
            a->items[i].column == b->items[i].column && a->items[i].is_companion == b->items[i].is_companion;
    return same;
}

static struct error *choose_keys(struct branch_report *report, const char *by)
{
    static const struct {
        const char *name;
        enum listing view;
        const char *keys;
    } views[] = {
        {"edge", OF_EDGES, "from_symbol,from_offset,to_symbol,to_offset"},
        {"function", OF_EDGES, "from_symbol,from_dso,to_symbol,to_dso"},
        {"block", OF_BLOCKS, "from_symbol,from_offset,to_symbol,to_offset"},
        {"target", OF_TARGETS, "from_symbol,from_offset,to_symbol,to_offset"},
        {"loop", OF_LOOPS, "from_symbol"},
    };
    struct span rest = span_of(by);
    for (size_t i = 0; i < LENGTH(views); i++) {
        if (span_is(span_trim(span_of(by)), views[i].name)) {
            report->view = views[i].view;
            rest = span_of(views[i].keys);
        }
    }
    report->has_own_keys = rest.text == by;
    for (struct span name; span_split(&rest, ',', &name);)
        TRY(add_key(report, span_trim(name)));
    for (enum side side = FROM; side < SIDES; side++)
        classes_init(&report->own[side], &report->keys[side], FIELD(code), true);
    report->sides[FROM] = &report->own[FROM];
    report->sides[TO] = &report->own[have_same_keys(&report->keys[FROM], &report->keys[TO]) ? FROM : TO];
    return NULL;
}

static struct branch_row *add_counts(struct branch_report *report, uint32_t from, uint32_t to,
                                     struct branch_counts counts)
{
    struct row_key key = {{class_of(report->sides[FROM], from), class_of(report->sides[TO], to)}};
    bool added;
    struct branch_row *row = intern_item(&report->rows, struct branch_row, &key, &added);
    row->counts =
        (struct branch_counts){row->counts.count + counts.count, row->counts.timed_count + counts.timed_count,
                               row->counts.cycles + counts.cycles};
    if (report->view == OF_TARGETS) {
        vec_extend(&report->sources, (size_t)key.classes[FROM] + 1);
        report->sources.items[key.classes[FROM]].count += counts.count;
        report->sources.items[key.classes[FROM]].targets += added;
    }
    report->whole += counts.count;
    report->whole_cycles += counts.cycles;
    return row;
}

static void add_edge(void *report, const struct edge *edge, struct branch_counts counts)
{
    struct branch_row *row = add_counts(report, edge->from, edge->to, counts);
    row->predictions += edge->is_predicted || edge->is_mispredicted ? counts.count : 0;
    row->mispredicted += edge->is_mispredicted ? counts.count : 0;
    row->has_type |= edge->has_type;
    row->is_indirect |= edge->is_indirect;
}

static void add_range(void *report, struct range range, struct branch_counts counts)
{
    add_counts(report, range.start, range.end, counts);
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct branch_report *report = context;
    TRY(classes_begin(report->sides[FROM], recording->dataset));
    return classes_begin(report->sides[TO], recording->dataset);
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
    if (report->by_source && x->key.classes[FROM] != y->key.classes[FROM])
        order = COMPARE(sources[y->key.classes[FROM]].count, sources[x->key.classes[FROM]].count);
    else if (report->view == OF_BLOCKS && x->counts.cycles != y->counts.cycles)
        order = COMPARE(y->counts.cycles, x->counts.cycles);
    else
        order = COMPARE(y->counts.count, x->counts.count);
    for (enum side side = FROM; side < SIDES && !order; side++)
        order = classes_compare(report->sides[side], &report->selection.question->session->texts,
                                x->key.classes[side], y->key.classes[side]);
    return order;
}

/* A block lies in one binary, so it has plain names and only its end's offset. */
static const char *column_name(struct branch_report *report, enum side side, const char *key)
{
    bool is_offset = strcmp(key, "dso_offset") == 0;
    if (report->view == OF_BLOCKS && is_offset)
        return side == FROM ? "start_offset" : "end_offset";
    if (report->has_addresses && same_text(key, "dso_addr"))
        return report->view == OF_BLOCKS ? (side == FROM ? "start_addr" : "end_addr")
                                         : (side == FROM ? "from_addr" : "to_addr");
    if (report->view == OF_BLOCKS)
        return side == FROM ? key : NULL;
    AUTO_FREE char *name = xformat("%s_%s", side == FROM ? "from" : "to", is_offset ? "offset" : key);
    return arena_text(&report->column_names, span_of(name));
}

static void add_columns(struct branch_report *report, struct result *result)
{
    static const struct column of_edges[] = {{"mispredicted_count", STYLE_COUNT, 7},
                                             {"mispredict_rate", STYLE_FRACTION, 1}};
    bool blocks = report->view == OF_BLOCKS;
    for (enum side side = FROM; side < SIDES; side++) {
        for (size_t i = 0; i < report->keys[side].count; i++) {
            const struct column_info *key = report->keys[side].items[i].column;
            const char *name = column_name(report, side, key->name);
            bool is_dispensable = strcmp(key->name, "dso") == 0 && !report->has_own_keys;
            if (name)
                result_add_column(result, name, key->style,
                                  is_dispensable       ? 5
                                  : report->rows.count ? IF_EMPTY
                                                       : 0);
        }
    }
    result_add_column(result, "count", STYLE_COUNT, 0);
    result_add_column(result, "share", STYLE_SHARE, report->view == OF_TARGETS ? 0 : 3);
    if (!blocks)
        result_add_columns(result, of_edges, LENGTH(of_edges));
    result_add_column(result, "cycles_sum", STYLE_AMOUNT, blocks ? IF_EMPTY : 8);
    result_add_column(result, "mean_cycles", STYLE_DECIMAL, blocks ? IF_EMPTY : 4);
    if (report->view == OF_TARGETS)
        result_add_column(result, "targets", STYLE_COUNT, 6);
}

static void add_values(const struct branch_report *report, const struct branch_row *row,
                       struct result *result)
{
    struct source_sum source =
        report->view == OF_TARGETS ? report->sources.items[row->key.classes[FROM]] : (struct source_sum){0};
    class_add_values(report->sides[FROM], row->key.classes[FROM], result);
    for (size_t i = 0; report->view == OF_BLOCKS && i < report->keys[TO].count; i++)
        if (has_word("dso_offset dso_addr", report->keys[TO].items[i].column->name))
            result_add_word(result, COLUMN_INTEGER, class_value(report->sides[TO], row->key.classes[TO], i));
    if (report->view != OF_BLOCKS)
        class_add_values(report->sides[TO], row->key.classes[TO], result);
    result_add(result, count_value(row->counts.count));
    if (report->view == OF_BLOCKS && report->whole_cycles)
        result_add(result, ratio_value(row->counts.cycles, report->whole_cycles));
    else
        result_add(result,
                   ratio_value(row->counts.count, report->view == OF_TARGETS ? source.count : report->whole));
    if (report->view != OF_BLOCKS) {
        result_add(result, count_if(row->predictions, row->mispredicted));
        result_add(result, ratio_value(row->mispredicted, row->predictions));
    }
    result_add(result, count_if(row->counts.timed_count, row->counts.cycles));
    result_add(result, ratio_value(row->counts.cycles, row->counts.timed_count));
    if (report->view == OF_TARGETS)
        result_add(result, count_value(source.targets));
}

static struct error *write_rows(struct branch_report *report, const struct question *question,
                                struct row_sink *sink)
{
    AUTO_VEC struct ranking rows = {0};
    bool guessed = false;
    for (uint32_t id = 1; id <= report->rows.count; id++) {
        const struct branch_row *row = row_at(report, id);
        if (report->view != OF_TARGETS || row->is_indirect ||
            (!row->has_type && report->sources.items[row->key.classes[FROM]].targets > 1))
            vec_push(&rows, id);
        guessed |= report->view == OF_TARGETS && !row->has_type;
    }
    if (guessed)
        monitor_tell(question->monitor, NOTE("no_branch_types"),
                     "Branch types were not recorded, so any branch with several targets counts as indirect, "
                     "returns too. `perf record -j any,save_type` records them.");
    report->by_source = report->view == OF_TARGETS && sink->for_people;
    size_t available = rank(&rows, question->limit, hottest_first, report);
    struct result result = result_for(question, sink);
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
    chosen_each (event, selection)
        if (event->all_branches)
            return NULL;
    return inapplicable("only some kinds of branch were recorded, so the code between two of "
                        "them did not run straight.\n"
                        "Record with `perf record -b -- COMMAND`");
}

static void release(void *state)
{
    struct branch_report *report = state;
    branch_sums_free(&report->sums);
    loops_free(&report->loops);
    classes_free(&report->own[FROM]);
    classes_free(&report->own[TO]);
    interner_free(&report->rows);
    vec_free(&report->sources);
    arena_free(&report->column_names);
    selection_free(&report->selection);
}

/* Its --by has words of its own, and is no list of a sample's keys. */
struct options {
    const char *by;
    bool addresses;
};

static const struct option_info options[] = {
    {"by", "KEY[,KEY]", INTO(struct options, by), "group by these keys"},
    {"addresses", NULL, INTO(struct options, addresses),
     "beside each file offset, give the ELF address that `annotate` shows"}};

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct branch_report *report = state;
    report->has_addresses = report->loops.has_addresses =
        ((const struct options *)question->options)->addresses;
    TRY(choose_keys(report, ((const struct options *)question->options)->by));
    TRY(select_samples(question, SUBJECT_BRANCHES, &report->selection));
    if (report->view == OF_LOOPS) {
        loops_plan(&report->loops, &report->selection, scan);
        return NULL;
    }
    bool of_blocks = report->view == OF_BLOCKS;
    TRY(of_blocks ? check_blocks_apply(&report->selection) : NULL);
    report->sums = (struct branch_sums){begin_recording, of_blocks ? NULL : add_edge,
                                        of_blocks ? add_range : NULL, .context = report};
    branch_sums_plan(&report->sums, &report->selection, scan);
    return NULL;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct branch_report *report = state;
    selection_describe(&report->selection);
    note_dropped_ranges(question->monitor, report->sums.dropped_ranges);
    return report->view == OF_LOOPS ? loops_write(&report->loops, question, sink)
                                    : write_rows(report, question, sink);
}

const struct report branches_report = {
    {"branches", "", "Hot branches, mispredictions, blocks, loops and indirect targets",
     "rows order recording filters",
     "--by is one of: edge (default), each source and target; function, the same between functions; block, "
     "the straight-line code "
     "between two branches, with its cycles; loop, each loop with its iterations, cycles an iteration and "
     "mispredictions; target, where each indirect branch goes. It may also list code "
     "keys after from_ or to_.\n\n"
     "--dso and --symbol keep a branch if either end matches, and --where is a condition on the view "
     "`branches`.\n\n"
     "Examples:\n"
     "  perfdb branches\n"
     "  perfdb branches --by block --symbol decode\n"
     "  perfdb branches --by from_line --where mispredicted\n",
     .options = OPTIONS(options, struct options, .by = "edge")},
    .table_rows = 25,
    .state_size = sizeof(struct branch_report),
    plan,
    finish,
    release};
