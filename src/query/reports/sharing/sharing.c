/* `sharing`: contended cache lines, and who reads and writes one of them. */
#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/sharing/contended_lines.h"
#include "query/reports/sharing/line_choice.h"
#include "query/reports/sharing/line_details.h"
#include "query/select/basis.h"

struct options {
    const char *line, *verdict;
    bool per_verdict;
};

static const struct option_info options[] = {
    {"line", "ADDR|NAME", INTO(struct options, line),
     "show who reads and writes this cache line, or the contended ones of a variable or a type"},
    {"verdict", "VERDICT", INTO(struct options, verdict),
     "list only the lines with this one: false_sharing, true_sharing, mixed or unknown"},
    {"per-verdict", NULL, INTO(struct options, per_verdict),
     "count the lines of each verdict, and apply --limit to each"}};

struct sharing {
    struct selection selection;
    struct contention contention;
    struct line_set lines;
    struct grouping details; /* of --line: its samples by offset, thread and code */
};

static struct value object_of(const struct contended_line *line, struct text *names)
{
    names->count = 0;
    for (size_t i = 0; i < LENGTH(line->objects) && line->objects[i]; i++)
        text_add_item(names, ", ", line->objects[i]);
    return text_value(names->count ? text_string(names) : line->mapping);
}

/* Another process may have a line of its own at the same address. */
static void suggest_details(const struct contention *contention, const struct contended_line *line,
                            const struct question *question)
{
    bool is_ambiguous = false;
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        is_ambiguous |=
            line_at(contention, id)->address == line->address && line_at(contention, id)->pid != line->pid;
    AUTO_TEXT command = {0};
    text_format(&command, "sharing --line %#llx", (unsigned long long)line->address);
    if (is_ambiguous)
        text_format(&command, " --pid %lld", (long long)line->pid);
    AUTO_FREE char *whole = suggested_command(question, text_string(&command), "filters own");
    monitor_tell(question->monitor, NOTE("next_step", NAMED("command", whole)),
                 "See who touches the first with `%s`.", whole);
}

/* There are four. */
struct verdicts {
    struct verdict_count {
        const char *name;
        size_t lines;
    } items[4];
};

static size_t *lines_with(struct verdicts *verdicts, const char *verdict)
{
    struct verdict_count *count = verdicts->items;
    while (count->name && strcmp(count->name, verdict) != 0)
        count++;
    count->name = verdict;
    return &count->lines;
}

static void keep_verdict(const struct contention *contention, const char *verdict, struct ranking *lines)
{
    size_t kept = 0;
    vec_each (id, lines)
        if (!verdict || same_text(line_at(contention, *id)->verdict, verdict))
            lines->items[kept++] = *id;
    lines->count = kept;
}

/* Keeps the first lines of each verdict, so that many of one kind do not hide the others. */
static void keep_first_of_each(const struct contention *contention, size_t limit, struct ranking *lines,
                               struct verdicts *verdicts)
{
    size_t kept = 0;
    vec_each (id, lines)
        if (++*lines_with(verdicts, line_at(contention, *id)->verdict) <= limit || !limit)
            lines->items[kept++] = *id;
    lines->count = kept;
}

static const struct column line_columns[] = {
    {"pid", STYLE_PLAIN, 4},          {"cache_line", STYLE_ADDRESS, 0}, {"object", STYLE_PATH, 0},
    {"verdict", STYLE_PLAIN, 0},      {"hitm", STYLE_COUNT, 0},         {"loads", STYLE_COUNT, 1},
    {"stores", STYLE_COUNT, 1},       {"threads", STYLE_COUNT, 2},      {"cost", STYLE_AMOUNT, 0},
    {"share", STYLE_SHARE, 3},        {"locked", STYLE_COUNT, 5},       {"peer", STYLE_COUNT, 6},
    {"recording_id", STYLE_PLAIN, 7}, {"fix", STYLE_PLAIN, 0}};

/* Returns their sums. */
static struct access_counts list_lines(const struct contention *contention, struct ranking *lines)
{
    struct access_counts whole = {0};
    for (uint32_t id = 1; id <= contention->lines.count; id++) {
        if (line_at(contention, id)->is_dismissed)
            continue;
        vec_push(lines, id);
        merge_access_counts(&whole, &line_at(contention, id)->counts);
    }
    return whole;
}

static void add_line_values(const struct contended_line *line, struct value share, struct result *result)
{
    const struct access_counts *n = &line->counts;
    struct value values[] = {text_value(line->verdict),
                             count_if(line->sampled.transfers, n->hitm),
                             count_if(n->loads || line->sampled.loads, n->loads),
                             count_if(n->stores || line->sampled.stores, n->stores),
                             count_value(line->threads),
                             count_if(n->timed, n->cost),
                             share,
                             count_value(n->locked),
                             count_if(line->sampled.transfers, n->peer),
                             integer_value(line->recording_id)};
    result_add_values(result, values, LENGTH(values));
}

static struct error *write_lines(const struct contention *contention, const struct question *question,
                                 struct row_sink *sink)
{
    AUTO_VEC struct ranking lines = {0};
    AUTO_TEXT names = {0};
    AUTO_TEXT fix = {0};
    bool is_inferred = contention->selection->is_inferred;
    struct access_counts whole = list_lines(contention, &lines);
    struct verdicts verdicts = {0};
    const struct options *asked = question->options;
    keep_verdict(contention, asked->verdict, &lines);
    size_t available =
        rank(&lines, asked->per_verdict ? 0 : question->limit, costliest_line_first, contention);
    struct result result = result_for(question, sink);
    size_t shown = LENGTH(line_columns) - sink->for_people; /* a table has the fixes below it */
    result_add_columns(&result, line_columns, shown);
    if (asked->per_verdict) {
        keep_first_of_each(contention, question->limit, &lines, &verdicts);
        result_add_column(&result, "verdict_lines", STYLE_COUNT, 0);
    }
    add_basis_columns(contention->selection, &result);
    result_begin(&result, NULL);
    vec_each (id, &lines) {
        const struct contended_line *line = line_at(contention, *id);
        const struct access_counts *n = &line->counts;
        result_add(&result, integer_value((int64_t)line->pid));
        result_add(&result, integer_value((int64_t)line->address));
        result_add(&result, object_of(line, &names));
        add_line_values(line,
                        is_inferred ? ratio_value(n->period, whole.period)
                                    : ratio_value(n->cost, n->timed ? whole.cost : 0),
                        &result);
        if (!sink->for_people)
            result_add(&result, text_value(fix_of(line, &fix)));
        if (asked->per_verdict)
            result_add(&result, count_value(*lines_with(&verdicts, line->verdict)));
        add_time_value(contention->selection, count_if(true, n->period), &result);
        result_send(&result);
    }
    result.if_empty = IF_NO_ROWS("no_contention", "No cache line is contended.");
    TRY(result_end(&result, available));
    TRY(sink->for_people ? write_fixes(contention, &lines, sink) : NULL);
    if (lines.count)
        suggest_details(contention, line_at(contention, lines.items[0]), question);
    return NULL;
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
        if (line_at(contention, id)->holds_wanted && !line_at(contention, id)->is_dismissed)
            intern(&sharing->lines.lines, struct place, &line_at(contention, id)->place, NULL);
    sharing->selection.conditions.lines = &sharing->lines;
    return NULL;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct sharing *sharing = state;
    const struct options *asked = question->options;
    if (question->by.count && !asked->line)
        return usage_error("`sharing` takes --by only with --line");
    if (asked->verdict &&
        (asked->line || !has_word("false_sharing true_sharing mixed unknown", asked->verdict)))
        return usage_error(
            "--verdict is false_sharing, true_sharing, mixed or unknown, and does not go with --line");
    if (asked->per_verdict && asked->line)
        return usage_error("--per-verdict lists lines, and --line shows one. Give only one of them");
    TRY(keys_add_asked(&sharing->details.keys, question, NULL));
    TRY(select_samples(question, SUBJECT_MEMORY, &sharing->selection));
    if (!asked->line)
        return contention_plan(&sharing->contention, &sharing->selection, false, scan);
    uint64_t address;
    bool is_name;
    TRY(read_line_option(&sharing->selection, asked->line, &address, &is_name));
    TRY(is_name ? choose_named_lines(sharing, asked->line)
                : contention_plan(&sharing->contention, &sharing->selection, true, scan));
    TRY(is_name ? NULL : choose_line(&sharing->selection, address, &sharing->lines));
    return line_details_plan(&sharing->details, &sharing->contention, &sharing->selection, scan);
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct sharing *sharing = state;
    struct contention *contention = &sharing->contention;
    const struct options *asked = question->options;
    selection_describe(&sharing->selection);
    TRY(contention->wanted ? NULL : contention_finish(contention));
    if (contention->kinds.lacks_transfers && !asked->line)
        monitor_tell(question->monitor, NOTE("hitm_unknown"),
                     "These events report no transfers between caches, so a line counts as contended "
                     "if one thread writes it and another uses it%s.",
                     sharing->selection.is_inferred ? " in the same span of time" : "");
    if (contention->transfers_without_address)
        monitor_tell(question->monitor,
                     NOTE("hitm_without_address", COUNTED("samples", contention->transfers_without_address)),
                     "HITM samples without an address, which are in no row: %s.",
                     with_commas((int64_t)contention->transfers_without_address).text);
    if (!asked->line)
        return write_lines(contention, question, sink);
    return line_details_write(&sharing->details, contention, question, sink);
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
     "by own bucket rows order recording filters",
     "A line is contended if a load found it modified in another core's "
     "cache (HITM), or got it from a peer. The verdict is "
     "false_sharing if threads use different bytes, true_sharing if they "
     "share a written one, mixed if both happen, and unknown "
     "if the samples are too few. A locked load counts as a write. --line shows the bytes and fields that "
     "each thread touched. Both end in what to pad, align or move.\n\n"
     "Examples:\n"
     "  perfdb sharing\n"
     "  perfdb sharing --line 0x55d0c4a04040\n"
     "  perfdb sharing --line counters\n",
     .options = OPTIONS(options, struct options)},
    .table_rows = 25,
    .state_size = sizeof(struct sharing),
    plan,
    finish,
    release};
