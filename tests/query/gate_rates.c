/* The gate's false alarms and its power, on a thousand simulated comparisons of each kind. docs/reports.md
 * quotes them. */
#include <math.h>
#include <stdio.h>

#include "query/reports/diff/significance.h"
#include "support/harness.h"

enum { TRIALS = 1000, ROWS = 20, SAMPLES = 2000, MOST_RUNS = 32 };
#define FAIL_ABOVE 0.02

static const struct situation {
    const char *name;
    size_t runs[2];
    double noise[2], pace; /* of each row on either side, and of a whole run */
    size_t faster;         /* so many rows take this part of their time */
    double part;
    int least_power; /* in percent, for a row that takes a quarter longer */
} situations[] = {
    {"5 and 5 runs", {5, 5}, {0.03, 0.03}, 0, 0, 1, 95},
    {"3 and 3 runs", {3, 3}, {0.03, 0.03}, 0, 0, 1, 5},
    {"3 quiet runs and 3 noisy ones", {3, 3}, {0.01, 0.10}, 0, 0, 1, 1},
    {"10 and 10 runs", {10, 10}, {0.03, 0.03}, 0, 0, 1, 99},
    {"20 runs and 1", {20, 1}, {0.03, 0.03}, 0, 0, 1, 90},
    {"10 quiet runs and 2 noisy ones", {10, 2}, {0.01, 0.10}, 0, 0, 1, 0},
    {"20 quiet runs and 5 noisy ones", {20, 5}, {0.01, 0.10}, 0, 0, 1, 10},
    {"5 noisy runs and 20 quiet ones", {5, 20}, {0.10, 0.01}, 0, 0, 1, 10},
    {"5 quiet runs and 5 noisy ones", {5, 5}, {0.01, 0.10}, 0, 0, 1, 10},
    {"a busy machine", {5, 5}, {0.01, 0.01}, 0.08, 0, 1, 45},
    {"12 rows got 30% faster", {5, 5}, {0.01, 0.01}, 0.03, 12, 0.7, 95},
    {"all rows but one got 30% faster", {5, 5}, {0.01, 0.01}, 0.08, 19, 0.7, 75},
    {"all rows but one got 5% faster", {5, 5}, {0.01, 0.01}, 0.03, 19, 0.95, 95},
};

static double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 0x1p53;
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

/* The last row takes `slowdown` times as long. Returns whether that row trips the gate or, if it is 1,
 * whether any does. */
static bool trips(const struct situation *s, double slowdown, struct random *random)
{
    size_t runs = s->runs[OLD] + s->runs[NEW];
    double amounts[ROWS * MOST_RUNS];
    double variances[ROWS] = {0};
    double means[ROWS][2] = {0};
    for (size_t run = 0; run < runs; run++) {
        size_t side = run >= s->runs[OLD];
        double pace = 1 + s->pace * normal(random);
        for (size_t row = 0; row < ROWS; row++) {
            double factor = !side ? 1 : row < s->faster ? s->part : row == ROWS - 1 ? slowdown : 1;
            double expected = SAMPLES * factor * pace * (1 + s->noise[side] * normal(random));
            double amount = amounts[row * runs + run] = expected + sqrt(expected) * normal(random);
            means[row][side] += amount / (double)s->runs[side];
            variances[row] += amount / pow((double)s->runs[side], 2);
        }
    }
    struct judgement judgements[ROWS];
    judge_rows(&(struct run_table){{s->runs[OLD], s->runs[NEW]}, ROWS, amounts, variances, ROWS * SAMPLES},
               judgements);
    bool has_tripped = false;
    for (size_t row = slowdown > 1 ? ROWS - 1 : 0; row < ROWS; row++)
        has_tripped |= judgements[row].significant && means[row][NEW] > (1 + FAIL_ABOVE) * means[row][OLD];
    return has_tripped;
}

TEST_EACH(the_gate_keeps_its_rate_of_false_alarms, LENGTH(situations))
{
    const struct situation *s = &situations[_i];
    struct random random = {(uint64_t)_i};
    const double slowdowns[] = {1, 1.1, 1.25, 2};
    int counts[LENGTH(slowdowns)] = {0};
    for (size_t i = 0; i < LENGTH(slowdowns); i++)
        for (int trial = 0; trial < TRIALS; trial++)
            counts[i] += trips(s, slowdowns[i], &random);
    printf("# | %s | %.1f%% | %.0f%% | %.0f%% | %.0f%% |\n", s->name, 100.0 * counts[0] / TRIALS,
           100.0 * counts[1] / TRIALS, 100.0 * counts[2] / TRIALS, 100.0 * counts[3] / TRIALS);
    ck_assert_int_le(counts[0], TRIALS * 5 / 100);
    ck_assert_int_ge(counts[2], TRIALS * s->least_power / 100);
}
