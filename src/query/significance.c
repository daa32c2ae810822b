#include "query/significance.h"

#include <math.h>

/* The chance that the same behaviour shows any significant row at all. Half of those rows fall, and trip no
 * gate. */
#define FALSE_ALARMS_OF_SAMPLING 0.01
#define FALSE_ALARMS_OF_RUNS 0.05

/* A row tells how fast a run went if it has this share of it, and there must be so many that one change does
 * not sway them. */
#define LEAST_SHARE_OF_REFERENCE 0.02
enum { FEWEST_REFERENCES = 4 };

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

struct test {
    double change, p_value;
};

/* A few runs may agree by luck, so their spread counts as no less than that of sampling. */
static struct test test_means(const struct run_table *table, const double *amounts, double sampling_variance)
{
    const double means[] = {mean_of(amounts, table->runs[OLD]),
                            mean_of(amounts + table->runs[OLD], table->runs[NEW])};
    double change = means[NEW] - means[OLD];
    if (!knows_spread(table->runs))
        return (struct test){change,
                             sampling_variance > 0 ? erfc(fabs(change) / sqrt(2 * sampling_variance)) : 1};
    double squares = 0;
    for (size_t run = 0; run < run_count(table); run++)
        squares += pow(amounts[run] - means[run >= table->runs[OLD]], 2);
    double degrees = (double)run_count(table) - 2;
    double variance = squares / degrees * (1 / (double)table->runs[OLD] + 1 / (double)table->runs[NEW]);
    if (sampling_variance <= 0)
        return (struct test){change, 1};
    double by_runs = variance > 0 ? two_sided_t(change / sqrt(variance), degrees) : change == 0;
    return (struct test){change, fmax(by_runs, erfc(fabs(change) / sqrt(2 * sampling_variance)))};
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* How slow each run was: the median, over the large rows, of its amount against the row's mean. Fails if too
 * few are large. */
static bool find_paces(const struct run_table *table, double *paces)
{
    size_t runs = run_count(table);
    AUTO_VEC VEC(double) ratios = {0};
    for (size_t run = 0; run < runs; run++, ratios.count = 0) {
        for (const double *row = table->amounts; row < table->amounts + table->rows * runs; row += runs)
            if (mean_of(row, runs) > LEAST_SHARE_OF_REFERENCE * table->whole)
                vec_push(&ratios, row[run] / mean_of(row, runs));
        if (ratios.count < FEWEST_REFERENCES)
            return false;
        vec_sort(&ratios, by_value);
        paces[run] = (ratios.items[ratios.count / 2] + ratios.items[(ratios.count - 1) / 2]) / 2;
        if (paces[run] <= 0)
            return false;
    }
    return true;
}

/*
 * A busy machine slows all of a run alike, which can drown a change in one row. So each row is tested a
 * second time, with each run's pace divided out. That test counts only where it agrees on the direction, and
 * the better of two costs double.
 */
static double p_value_of(const struct run_table *table, size_t row, const double *paces, double *scratch)
{
    const double *amounts = table->amounts + row * run_count(table);
    struct test plain = test_means(table, amounts, table->sampling_variances[row]);
    if (!paces)
        return plain.p_value;
    for (size_t run = 0; run < run_count(table); run++)
        scratch[run] = amounts[run] / paces[run];
    struct test paced = test_means(table, scratch, table->sampling_variances[row]);
    return fmin(1, 2 * fmin(plain.p_value, paced.change * plain.change > 0 ? paced.p_value : 1));
}

/* The rows share the allowed rate of false alarms, as by Bonferroni. With several runs, half of it goes by
 * their size. */
void judge_rows(const struct run_table *table, bool are_shares, struct judgement *judgements)
{
    size_t runs = run_count(table);
    AUTO_FREE double *paces = xcalloc(runs, sizeof *paces);
    AUTO_FREE double *scratch = xcalloc(runs, sizeof *scratch);
    bool has_paces = table->rows && knows_spread(table->runs) && !are_shares && find_paces(table, paces);
    double all = table->rows ? mean_of(table->amounts, table->rows * runs) * (double)table->rows : 0;
    for (size_t row = 0; row < table->rows; row++) {
        double even = 1 / (double)table->rows;
        double size = all > 0 ? mean_of(table->amounts + row * runs, runs) / all : even;
        double allowed = knows_spread(table->runs) ? FALSE_ALARMS_OF_RUNS * (even + size) / 2
                                                   : FALSE_ALARMS_OF_SAMPLING * even;
        double p_value = p_value_of(table, row, has_paces ? paces : NULL, scratch);
        judgements[row] = (struct judgement){p_value, p_value < allowed};
    }
}
