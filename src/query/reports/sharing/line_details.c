#include "query/reports/sharing/line_details.h"

#include "model/data.h"
#include "query/reports/sharing/contended_lines.h"
#include "query/select/basis.h"

#define DETAIL_KEYS "line_offset,data_member,tid,symbol,line,pid"

struct detail {
    struct access_counts counts;
    uint64_t size; /* of its widest access; or 0 */
};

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
static void choose_for_table(const struct grouping *details, const struct question *question,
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
    if (question->limit)
        groups->count = MIN(groups->count, MAX(question->limit, question->limit_is_default ? leading : 0));
    rank(groups, 0, by_offset, details);
}

static struct error *write_details(const struct contention *contention, struct grouping *details,
                                   const struct question *question, struct row_sink *sink)
{
    static const struct column columns[] = {{"loads", STYLE_COUNT, 0},  {"stores", STYLE_COUNT, 0},
                                            {"hitm", STYLE_COUNT, 0},   {"cost", STYLE_AMOUNT, IF_EMPTY},
                                            {"locked", STYLE_COUNT, 5}, {"size", STYLE_PLAIN, 3}};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(
        details, &(struct ranker){sink->for_people ? 0 : question->limit, costliest_use_first, details, NULL},
        &groups, &available));
    if (sink->for_people)
        choose_for_table(details, question, &groups);
    struct result result = result_for(question, sink);
    keys_add_columns(&details->keys, &result);
    vec_each (column, &result.columns)
        column->dispensable = !question->by.count && has_word("pid comm", column->name) ? 4 : IF_EMPTY;
    result_add_columns(&result, columns, LENGTH(columns));
    add_basis_columns(details->selection, &result);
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
        add_time_value(details->selection, count_if(true, n->period), &result);
        result_send(&result);
    }
    result.if_empty = IF_NO_ROWS(
        "nothing_matches", contention->wanted ? "No contended line holds a variable or a type of this name."
                                              : "No sample touched this cache line.");
    return result_end(&result, available);
}

static struct error *conclude_details(const struct contention *contention, const struct question *question,
                                      struct row_sink *sink)
{
    AUTO_VEC struct ranking lines = {0};
    AUTO_TEXT fix = {0};
    for (uint32_t id = 1; id <= contention->lines.count; id++)
        if (!contention->wanted || line_at(contention, id)->holds_wanted)
            vec_push(&lines, id);
    rank(&lines, 0, costliest_line_first, contention);
    if (lines.count > 1 && !contention->wanted)
        monitor_tell(question->monitor, NOTE("line_ambiguous", COUNTED("spaces", contention->lines.count)),
                     "%u address spaces have a line of their own at this address; pick one with --pid or -r.",
                     contention->lines.count);
    else if (lines.count)
        monitor_tell(question->monitor,
                     NOTE("verdict", NAMED("verdict", line_at(contention, lines.items[0])->verdict)),
                     "Verdict%s: %s.", lines.count > 1 ? " on the costliest line" : "",
                     line_at(contention, lines.items[0])->verdict);
    if (!sink->for_people && lines.count && fix_of(line_at(contention, lines.items[0]), &fix))
        monitor_tell(question->monitor, NOTE("fix"), "%s.", text_string(&fix));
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

struct error *line_details_plan(struct grouping *details, struct contention *contention,
                                struct selection *selection, struct scan *scan)
{
    if (!selection->question->by.count && contention->wanted && selection->recordings.count > 1)
        TRY(keys_add(&details->keys, "recording_id"));
    if (!selection->question->by.count)
        TRY(keys_add(&details->keys, contention->wanted ? "cache_line," DETAIL_KEYS : DETAIL_KEYS));
    struct aggregate counts = {sizeof(struct detail),  ACCESS_FIELDS | DATA_FIELDS, .add = add_details,
                               .merge = merge_details, .begin = contention_begin,   .context = contention};
    return grouping_plan(details, selection, &counts, scan);
}

struct error *line_details_write(struct grouping *details, const struct contention *contention,
                                 const struct question *question, struct row_sink *sink)
{
    TRY(write_details(contention, details, question, sink));
    return conclude_details(contention, question, sink);
}
