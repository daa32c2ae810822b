/* Percentiles by nearest rank, with weights or without. */
#include "store/sql/sql_functions.h"

#include <math.h>

#include "base/intern.h"

struct number {
    union {
        int64_t integer;
        double real;
    };
    double weight;
    bool is_integer;
};

/* Latencies repeat, so from so many numbers on, one that was seen lately only gains weight. */
enum { FEW_NUMBERS = 1024, RECENT_BITS = 14 };

struct accumulator {
    VEC(struct number) numbers;
    uint32_t *recent; /* by a hash of a number, where it may stand among them */
    double percent;
};

static int compare_numbers(const void *left, const void *right)
{
    const struct number *a = left;
    const struct number *b = right;
    if (a->is_integer && b->is_integer)
        return COMPARE(a->integer, b->integer);
    double x = a->is_integer ? (double)a->integer : a->real;
    double y = b->is_integer ? (double)b->integer : b->real;
    return COMPARE(x, y);
}

bool is_sql_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static const char *check_percent(const struct accumulator *all, sqlite3_value *argument, double percent)
{
    if (argument && (!is_sql_number(argument) || percent < 0 || percent > 100))
        return "percentile(x, p) needs a p from 0 to 100";
    return all->numbers.count && percent != all->percent ? "percentile(x, p) needs the same p for all rows"
                                                         : NULL;
}

/* Only whole weights are added up, which rounds nothing. */
static bool add_to_recent(struct accumulator *all, struct number number)
{
    if (!all->recent && all->numbers.count >= FEW_NUMBERS)
        all->recent = calloc((size_t)1 << RECENT_BITS, sizeof *all->recent);
    if (!all->recent)
        return false;
    uint64_t bits = (uint64_t)number.integer;
    uint32_t *place = &all->recent[(bits + (hash_mix(0, bits >> RECENT_BITS) >> 32)) % (1U << RECENT_BITS)];
    struct number *known = &all->numbers.items[*place];
    double sum = known->weight + number.weight;
    if (known->integer == number.integer && known->is_integer == number.is_integer && sum < 0x1p53 &&
        number.weight == (double)(int64_t)number.weight && sum == (double)(int64_t)sum) {
        known->weight = sum;
        return true;
    }
    *place = (uint32_t)all->numbers.count;
    return false;
}

static void keep_number(sqlite3_context *context, struct accumulator *all, struct number number)
{
    if (add_to_recent(all, number))
        return;
    if (all->numbers.count == all->numbers.capacity) {
        size_t capacity = all->numbers.capacity * 2 + 8;
        struct number *grown = reallocarray(all->numbers.items, capacity, sizeof number);
        if (!grown) {
            free(all->recent); /* it points at the number that is not kept */
            all->recent = NULL;
            sqlite3_result_error_nomem(context);
            return;
        }
        all->numbers.items = grown;
        all->numbers.capacity = capacity;
    }
    all->numbers.items[all->numbers.count++] = number;
}

/* `percent_argument` is NULL for the median. */
static void add_number(sqlite3_context *context, sqlite3_value *value, double weight,
                       sqlite3_value *percent_argument)
{
    struct accumulator *all = sqlite3_aggregate_context(context, sizeof *all);
    if (!all) {
        sqlite3_result_error_nomem(context);
        return;
    }
    double percent = percent_argument ? sqlite3_value_double(percent_argument) : 50;
    const char *problem = check_percent(all, percent_argument, percent);
    if (!problem && sqlite3_value_type(value) != SQLITE_NULL && !is_sql_number(value))
        problem = "percentile() and median() need numbers";
    all->percent = percent;
    if (problem)
        sqlite3_result_error(context, problem, -1);
    if (problem || weight == 0 || sqlite3_value_type(value) == SQLITE_NULL)
        return;
    keep_number(
        context, all,
        sqlite3_value_type(value) == SQLITE_INTEGER
            ? (struct number){.integer = sqlite3_value_int64(value), .weight = weight, .is_integer = true}
            : (struct number){.real = sqlite3_value_double(value), .weight = weight});
}

void add_to_percentile(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    add_number(context, arguments[0], 1, count == 2 ? arguments[1] : NULL);
}

void add_repeats_to_percentile(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    add_number(context, arguments[1], sqlite3_value_double(arguments[0]), count == 3 ? arguments[2] : NULL);
}

void add_to_weighted_percentile(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    bool is_weight = sqlite3_value_type(arguments[1]) == SQLITE_NULL || is_sql_number(arguments[1]);
    double weight = sqlite3_value_double(arguments[1]);
    if (!is_weight || weight < 0 || !isfinite(weight))
        sqlite3_result_error(context, "a percentile's weight must be a number that is not negative", -1);
    else
        add_number(context, arguments[0], weight, count == 3 ? arguments[2] : NULL);
}

/* The first that brings the weight up to the percentile. The margin is that of base/ranks.h. */
static struct number nearest_by_weight(const struct accumulator *all)
{
    long double wanted = 0;
    vec_each (number, &all->numbers)
        wanted += number->weight;
    wanted *= (long double)all->percent / 100 * (1 - 1e-14L);
    const struct number *number = all->numbers.items;
    long double reached = number->weight;
    while (reached < wanted && number < vec_last(&all->numbers))
        reached += (++number)->weight;
    return *number;
}

void give_percentile(sqlite3_context *context)
{
    struct accumulator *all = sqlite3_aggregate_context(context, 0);
    if (!all || !all->numbers.count)
        return;
    vec_sort(&all->numbers, compare_numbers);
    struct number chosen = nearest_by_weight(all);
    if (chosen.is_integer)
        sqlite3_result_int64(context, chosen.integer);
    else
        sqlite3_result_double(context, chosen.real);
    vec_free(&all->numbers);
    free(all->recent);
}
