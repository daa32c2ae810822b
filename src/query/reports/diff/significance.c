#include "query/reports/diff/significance.h"

#include <math.h>

/* With one run a side: the chance that any row is significant though nothing changed. */
#define FALSE_ALARMS_OF_SAMPLING 0.01
/* With several runs that chance is 5%, which is the sum of these three. */
#define FALSE_ALARMS_OF_ALL_ROWS 0.03  /* that any row passes the test that all rows take */
#define FALSE_SUSPECTS 0.0025          /* that a row is singled out though it grew no more than the others */
#define FALSE_ALARMS_OF_SUSPECT 0.0175 /* that the one row which was singled out passes its easier test */
#define LEAST_SHARE_OF_LARGE_ROW 0.02

/* The regularized incomplete beta function, by Lentz's method on its continued fraction. */
static double incomplete_beta(double a, double b, double x)
{
    enum { MOST_TERMS = 600 };
    const double tiny = 1e-300;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, 1 - x);
    double fraction = 1;
    double above = 1;
    double below = 0;
    for (int term = 1; term < MOST_TERMS; term++) {
        double m = floor(term / 2.0);
        double part = (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + term - 1) * (a + term));
        below = 1 / (1 + part * below + tiny);
        above = 1 + part / above + tiny;
        fraction *= above * below;
        if (fabs(above * below - 1) < 1e-14)
            break;
    }
    int sign;
    return exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) + a * log(x) +
               b * log1p(-x)) /
           a / fraction;
}

double two_sided_t(double t, double degrees)
{
    return incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t));
}

static size_t run_count(const struct run_table *table)
{
    return table->runs[OLD] + table->runs[NEW];
}

static double mean_of(const double *amounts, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += amounts[i];
    return sum / (double)count;
}

static double variance_of(const double *amounts, size_t count)
{
    double mean = mean_of(amounts, count);
    double squares = 0;
    for (size_t run = 0; run < count; run++)
        squares += pow(amounts[run] - mean, 2);
    return count > 1 ? squares / (double)(count - 1) : 0;
}

/*
 * Welch's degrees of freedom trust the measured spreads, but a side of few runs may look quiet by luck. So
 * they are kept close to those of the smaller side alone, which are safe whatever the true spreads are (Hsu's
 * test).
 */
static double degrees_of(const size_t runs[2], const double parts[2])
{
    double fewest = (double)MIN(runs[OLD], runs[NEW]) - 1;
    double welch = pow(parts[OLD] + parts[NEW], 2) / (pow(parts[OLD], 2) / (double)(runs[OLD] - 1) +
                                                      pow(parts[NEW], 2) / (double)(runs[NEW] - 1));
    return fmin(welch, runs[OLD] == runs[NEW] ? 2 * fewest - 1 : fewest + (fewest > 2));
}

static double change_of(const size_t runs[2], const double *amounts)
{
    return mean_of(amounts + runs[OLD], runs[NEW]) - mean_of(amounts, runs[OLD]);
}

static double p_value_by_runs(const size_t runs[2], const double *amounts)
{
    double variances[] = {variance_of(amounts, runs[OLD]), variance_of(amounts + runs[OLD], runs[NEW])};
    if (variances[OLD] + variances[NEW] <= 0)
        return change_of(runs, amounts) == 0;
    bool has_single = MIN(runs[OLD], runs[NEW]) == 1; /* which is taken to vary as the other side's runs do */
    const double parts[] = {
        (has_single ? variances[OLD] + variances[NEW] : variances[OLD]) / (double)runs[OLD],
        (has_single ? variances[OLD] + variances[NEW] : variances[NEW]) / (double)runs[NEW]};
    double degrees = has_single ? (double)(runs[OLD] + runs[NEW]) - 2 : degrees_of(runs, parts);
    return two_sided_t(change_of(runs, amounts) / sqrt(parts[OLD] + parts[NEW]), degrees);
}

static const double *amounts_of(const struct run_table *table, size_t row)
{
    return table->amounts + row * run_count(table);
}

/* A few runs may agree by luck, so their spread counts as no less than that of sampling. */
static double p_value_of(const struct run_table *table, size_t row)
{
    double variance = table->sampling_variances[row];
    double by_sampling =
        variance > 0 ? erfc(fabs(change_of(table->runs, amounts_of(table, row))) / sqrt(2 * variance)) : 1;
    return fmax(by_sampling, p_value_by_runs(table->runs, amounts_of(table, row)));
}

static bool is_large(const struct run_table *table, size_t row)
{
    for (size_t run = 0; run < run_count(table); run++)
        if (amounts_of(table, row)[run] <= LEAST_SHARE_OF_LARGE_ROW * table->whole)
            return false;
    return true;
}

/* The large row that grew against each of the others; SIZE_MAX if there is none. */
static size_t find_suspect(const struct run_table *table)
{
    AUTO_VEC VEC(size_t) large = {0};
    size_t suspect = SIZE_MAX;
    double most = 0;
    for (size_t row = 0; row < table->rows; row++) {
        if (!is_large(table, row))
            continue;
        vec_push(&large, row);
        double growth = change_of(table->runs, amounts_of(table, row)) /
                        mean_of(amounts_of(table, row), table->runs[OLD]);
        suspect = growth > most ? row : suspect;
        most = fmax(most, growth);
    }
    AUTO_FREE double *ratios = xcalloc(run_count(table), sizeof *ratios);
    vec_each (other, &large) {
        if (suspect == SIZE_MAX || *other == suspect)
            continue;
        for (size_t run = 0; run < run_count(table); run++)
            ratios[run] = log(amounts_of(table, suspect)[run] / amounts_of(table, *other)[run]);
        if (change_of(table->runs, ratios) <= 0 ||
            p_value_by_runs(table->runs, ratios) / 2 > FALSE_SUSPECTS / (double)large.count)
            return SIZE_MAX;
    }
    return suspect;
}

/*
 * Testing many rows gives many chances of a false alarm, so each row is allowed only a part of the whole
 * chance (Bonferroni's correction). With several runs, half of it is shared evenly and half by size: of 100
 * rows, one that has 30% of the weight is allowed 3% * (1% + 30%) / 2, and a tiny one 3% * 1% / 2.
 */
void judge_rows(const struct run_table *table, struct judgement *judgements)
{
    size_t runs = run_count(table);
    size_t suspect = knows_spread(table->runs) ? find_suspect(table) : SIZE_MAX;
    double all = table->rows ? mean_of(table->amounts, table->rows * runs) * (double)table->rows : 0;
    for (size_t row = 0; row < table->rows; row++) {
        double even = 1 / (double)table->rows;
        double size = all > 0 ? mean_of(table->amounts + row * runs, runs) / all : even;
        double allowed = knows_spread(table->runs) ? FALSE_ALARMS_OF_ALL_ROWS * (even + size) / 2
                                                   : FALSE_ALARMS_OF_SAMPLING * even;
        double p_value = p_value_of(table, row);
        judgements[row] = (struct judgement){
            p_value, p_value < allowed || (row == suspect && p_value / 2 < FALSE_ALARMS_OF_SUSPECT)};
    }
}
