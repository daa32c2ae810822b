#include "query/reports/info/field_coverage.h"

#include "query/engine/grouping.h"

static void count_rows(const void *context, void *const *states, const struct batch *batch,
                       const uint64_t *const *inputs)
{
    (void)context, (void)inputs;
    for (size_t i = 0; i < batch->count; i++)
        ++*(uint64_t *)states[i];
}

static void merge_rows(void *into, const void *from)
{
    merge_counts(into, from, 1);
}

static int largest_first(const void *left, const void *right)
{
    const struct field_gap *a = left;
    const struct field_gap *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->problem, b->problem);
}

struct error *measure_field_coverage(const struct question *question, const struct dataset *dataset,
                                     struct field_coverage *coverage)
{
    bool has_measured = false;
    bool has_inferred = false;
    vec_each (event, &dataset->tables.events) {
        has_measured |= event->name && event->mem_samples;
        has_inferred |= event->name && event->inferred_samples;
    }
    if (!has_measured && !has_inferred)
        return NULL;
    struct monitor quiet = monitor_without_notes(question->monitor);
    struct question all = {
        .session = question->session, .monitor = &quiet, .recording = dataset->tables.recording->name};
    AUTO_SELECTION selection = {0};
    AUTO_GROUPING grouping = {0};
    AUTO_SCAN scan = {0};
    TRY(select_samples(&all, SUBJECT_ALL_EVENTS, &selection));
    selection.is_inferred = !has_measured;
    TRY(keys_add(&grouping.keys, "field_problem"));
    TRY(grouping_plan(
        &grouping, &selection,
        &(struct aggregate){sizeof(uint64_t), 0, NEEDS(access), .add = count_rows, .merge = merge_rows},
        &scan));
    TRY(scan_run(&scan));
    tally_each (group, &grouping.tally) {
        struct field_gap gap = {
            word_text(&question->session->texts, grouping_word(&grouping, group, 0), NULL),
            *(const uint64_t *)grouping_state(&grouping, group)};
        coverage->accesses += gap.count;
        if (gap.problem)
            vec_push(&coverage->gaps, gap);
        else
            coverage->named = gap.count;
    }
    vec_sort(&coverage->gaps, largest_first);
    return NULL;
}

const char *explain_field_problem(const char *problem)
{
    static const char *const explanations[][2] = {
        {"inexact_ip", "the IP is not exact; record a precise event, as `perf mem record` does"},
        {"no_debug_info",
         "the code has no debug information here; build with -g, or supply it to `perfdb symbolize`"},
        {"other_architecture", "the code is not x86-64, so only static variables are named"},
        {"unknown_type", "the type that the instruction points to is unknown"},
        {"merged_code", "several functions have this code, so it has no one type; link without --icf"},
        {"no_struct", "it is a plain number, a pointer or a spilled register, and no field of a struct"},
        {"not_symbolized", "an earlier perfdb imported it; run `perfdb symbolize`"}};
    for (size_t i = 0; i < LENGTH(explanations); i++)
        if (strcmp(problem, explanations[i][0]) == 0)
            return explanations[i][1];
    return "the cause is unknown";
}

void describe_field_coverage(const struct field_coverage *coverage, struct text *lines)
{
    if (!coverage->accesses)
        return;
    text_format(lines, "  %s of %s a field.%s\n", with_commas((int64_t)coverage->named).text,
                inflected((int64_t)coverage->accesses, "# {access has|accesses have}").text,
                coverage->gaps.count ? " Without one:" : "");
    vec_each (gap, &coverage->gaps)
        text_format(lines, "  %5.1f%%  %s: %s\n", 100 * (double)gap->count / (double)coverage->accesses,
                    with_commas((int64_t)gap->count).text, explain_field_problem(gap->problem));
}

void field_coverage_free(struct field_coverage *coverage)
{
    vec_free(&coverage->gaps);
}
