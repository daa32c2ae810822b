#include "query/significance.h"

#include <math.h>

/* The chance that the same behaviour shows any significant row at all. Half of those rows fall, and trip no
 * gate. */
#define FALSE_ALARMS_OF_SAMPLING 0.01
#define FALSE_ALARMS_OF_RUNS 0.05

enum { FEWEST_RUNS_FOR_WELCH = 5 };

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
 * Welch's degrees of freedom trust the measured spreads, and a side of few runs may look quiet by luck. The
 * degrees of the smaller side alone are safe whatever the true spreads are (Hsu's test), so with few runs
 * those are taken.
 */
static double degrees_of(const size_t runs[2], const double parts[2])
{
    double fewest = (double)MIN(runs[OLD], runs[NEW]) - 1;
    if (fewest + 1 < FEWEST_RUNS_FOR_WELCH)
        return fewest;
    double welch = pow(parts[OLD] + parts[NEW], 2) / (pow(parts[OLD], 2) / (double)(runs[OLD] - 1) +
                                                      pow(parts[NEW], 2) / (double)(runs[NEW] - 1));
    return runs[OLD] == runs[NEW] ? welch : fmin(welch, fewest + 1);
}

/* A few runs may agree by luck, so their spread counts as no less than that of sampling. */
static double p_value_of(const struct run_table *table, size_t row)
{
    const size_t *runs = table->runs;
    const double *old = table->amounts + row * run_count(table);
    double change = mean_of(old + runs[OLD], runs[NEW]) - mean_of(old, runs[OLD]);
    if (table->sampling_variances[row] <= 0 || change == 0)
        return 1;
    double by_sampling = erfc(fabs(change) / sqrt(2 * table->sampling_variances[row]));
    double variances[] = {variance_of(old, runs[OLD]), variance_of(old + runs[OLD], runs[NEW])};
    if (variances[OLD] + variances[NEW] <= 0)
        return by_sampling;
    bool has_single = MIN(runs[OLD], runs[NEW]) == 1; /* which is taken to vary as the other side's runs do */
    const double parts[] = {
        (has_single ? variances[OLD] + variances[NEW] : variances[OLD]) / (double)runs[OLD],
        (has_single ? variances[OLD] + variances[NEW] : variances[NEW]) / (double)runs[NEW]};
    double degrees = has_single ? (double)run_count(table) - 2 : degrees_of(runs, parts);
    return fmax(by_sampling, two_sided_t(change / sqrt(parts[OLD] + parts[NEW]), degrees));
}

/* The rows share the allowed rate of false alarms, as by Bonferroni. With several runs, half of it goes by
 * their size. */
void judge_rows(const struct run_table *table, struct judgement *judgements)
{
    size_t runs = run_count(table);
    double all = table->rows ? mean_of(table->amounts, table->rows * runs) * (double)table->rows : 0;
    for (size_t row = 0; row < table->rows; row++) {
        double even = 1 / (double)table->rows;
        double size = all > 0 ? mean_of(table->amounts + row * runs, runs) / all : even;
        double allowed = knows_spread(table->runs) ? FALSE_ALARMS_OF_RUNS * (even + size) / 2
                                                   : FALSE_ALARMS_OF_SAMPLING * even;
        double p_value = p_value_of(table, row);
        judgements[row] = (struct judgement){p_value, p_value < allowed};
    }
}
