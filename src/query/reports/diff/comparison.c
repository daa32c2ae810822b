#include "query/reports/diff/comparison.h"

#include <float.h>
#include <math.h>

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    enum weight weight = ((const struct comparison *)context)->selection.weight;
    batch_each (row, batch)
        add_sample_to(&((struct compared_row *)*states++)->run, weight_of(weight, batch, row));
}

/* A worker's state has only the run at hand. */
static void merge_rows(void *into, const void *from)
{
    add_sums_to(&((struct compared_row *)into)->run, &((const struct compared_row *)from)->run);
}

static void add_called(void *context, void *row, const struct weight_sums *called)
{
    (void)context;
    add_sums_to(&((struct compared_row *)row)->run, called);
}

/* Comes before the callers are added, so each sample counts once. */
static struct error *sum_run(void *context, const struct selected_recording *recording)
{
    struct comparison *c = context;
    struct weight_sums whole = {0};
    tally_each (group, &c->grouping.tally)
        add_sums_to(&whole, &((const struct compared_row *)grouping_state(&c->grouping, group))->run);
    add_sums_to(&c->wholes[recording->side], &whole);
    c->run_whole = whole.weight;
    return NULL;
}

static double *amounts_of(const struct comparison *c, const struct compared_row *row, unsigned side)
{
    return c->amounts.items + (row->number - 1) * c->selection.recordings.count + (side ? c->runs[OLD] : 0);
}

static struct error *close_run(void *context, const struct selected_recording *recording)
{
    struct comparison *c = context;
    size_t runs = c->selection.recordings.count;
    double scale = c->is_relative && c->run_whole ? 1 / (double)c->run_whole : 1;
    tally_each (group, &c->grouping.tally) {
        struct compared_row *row = grouping_state(&c->grouping, group);
        if (!row->number) {
            vec_extend(&c->amounts, c->amounts.count + runs);
            row->number = c->amounts.count / runs;
        }
        amounts_of(c, row, OLD)[recording - c->selection.recordings.items] = (double)row->run.weight * scale;
        add_sums_to(&row->sides[recording->side], &row->run);
        row->run = (struct weight_sums){0};
    }
    return NULL;
}

struct error *comparison_plan(struct comparison *c, const struct question *question, struct scan *scan)
{
    TRY(c->is_inclusive ? refuse_unknown_totals(&c->grouping.keys, "--inclusive") : NULL);
    TRY(select_pair(question, c->is_relative, &c->selection));
    for (unsigned side = OLD; side <= NEW; side++)
        c->runs[side] = runs_on_side(&c->selection, side);
    enum weight weight = c->selection.weight;
    struct aggregate sums = {sizeof(struct compared_row),
                             weight_fields(weight),
                             required_for_weight(weight),
                             .add = add_rows,
                             .merge = merge_rows,
                             .end = sum_run,
                             .context = c};
    c->grouping.across_runs = true;
    TRY(grouping_plan(&c->grouping, &c->selection, &sums, scan));
    c->totals = (struct totals){.rows = &c->grouping, .add = add_called};
    c->is_inclusive = c->is_inclusive && has_totals(&c->grouping.keys, &c->selection);
    TRY(c->is_inclusive ? totals_plan(&c->totals, scan) : NULL);
    scan_add(scan, (struct consumer){&c->selection, .end = close_run, .context = c});
    return NULL;
}

double compared_mean(const struct comparison *c, const struct compared_row *row, unsigned side)
{
    double sum = 0;
    for (size_t run = 0; run < c->runs[side]; run++)
        sum += amounts_of(c, row, side)[run];
    return sum / (double)c->runs[side];
}

double compared_spread(const struct comparison *c, const struct compared_row *row, unsigned side)
{
    double mean = compared_mean(c, row, side);
    double squares = 0;
    for (size_t run = 0; run < c->runs[side]; run++)
        squares += pow(amounts_of(c, row, side)[run] - mean, 2);
    return c->runs[side] > 1 ? sqrt(squares / (double)(c->runs[side] - 1)) : 0;
}

/* What one more sample would add to a row's mean. Where the row has none, the other rows tell. */
static double grain_of(const struct comparison *c, const struct compared_row *row, unsigned side)
{
    const struct weight_sums *sums = row->sides[side].weight ? &row->sides[side] : &c->wholes[side];
    double scale = c->is_relative ? (double)c->wholes[side].weight : (double)c->runs[side];
    return sums->weight ? sums->squares / (double)sums->weight / scale : 0;
}

/*
 * The larger of two estimates. One is from each side's own samples, and misses that a coarsely sampled side
 * may lack a row by chance. The other pools both sides, and is too small where such a side has a lucky few.
 */
static double sampling_variance(const struct comparison *c, const struct compared_row *row)
{
    const double means[] = {compared_mean(c, row, OLD), compared_mean(c, row, NEW)};
    const double grains[] = {grain_of(c, row, OLD), grain_of(c, row, NEW)};
    double separate = means[OLD] * grains[OLD] + means[NEW] * grains[NEW];
    double pooled = means[OLD] * grains[NEW] + means[NEW] * grains[OLD];
    return MAX(separate, pooled);
}

/* Then nothing was left to chance, and the runs alone tell how much a row varies. */
static bool has_every_wait(const struct selection *selection)
{
    bool has = selection->weighs_waits && selection->weight == WEIGHT_PERIOD;
    chosen_each (event, selection)
        has &= event->period_sum == event->samples || same_text(event->period_unit, "nanoseconds");
    return has;
}

void comparison_judge(struct comparison *c)
{
    bool is_sampled = !knows_spread(c->runs) || !has_every_wait(&c->selection);
    size_t rows = tally_count(&c->grouping.tally);
    AUTO_FREE double *variances = xcalloc(rows, sizeof *variances);
    tally_each (group, &c->grouping.tally) {
        const struct compared_row *row = grouping_state(&c->grouping, group);
        variances[row->number - 1] = is_sampled ? sampling_variance(c, row) : DBL_MIN;
    }
    double whole = c->is_relative ? 1
                                  : (double)(c->wholes[OLD].weight + c->wholes[NEW].weight) /
                                        (double)c->selection.recordings.count;
    vec_extend(&c->judgements, rows);
    judge_rows(&(struct run_table){{c->runs[OLD], c->runs[NEW]}, rows, c->amounts.items, variances, whole},
               c->judgements.items);
}

void comparison_free(struct comparison *c)
{
    totals_free(&c->totals);
    selection_free(&c->selection);
    grouping_free(&c->grouping);
    vec_free(&c->amounts);
    vec_free(&c->judgements);
}
