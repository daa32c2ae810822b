/* count, sum, total and avg of rows that come with the number of their repeats. See rewriting.h. */
#include <math.h>

#include "store/sql/sql_functions.h"

/* Below it, a double holds every whole number, so the order of adding makes no difference. */
#define EXACT_IN_REALS ((sum_t)1 << 53)

struct repeated_sum {
    sum_t sum, magnitude;
    int64_t count;
    bool has_real;
};

static void refuse(sqlite3_context *context)
{
    sqlite3_result_error(context, "the order of the rows could change this sum", -1);
}

static struct repeated_sum *count_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct repeated_sum *all = allocated(sqlite3_aggregate_context(context, sizeof *all));
    if (count > 1 && sqlite3_value_type(arguments[1]) == SQLITE_NULL)
        return NULL;
    all->count += sqlite3_value_int64(arguments[0]);
    return all;
}

void add_repeats_to_count(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    count_row(context, count, arguments);
}

void add_repeats_to_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct repeated_sum *all = count_row(context, count, arguments);
    if (!all)
        return;
    int type = sqlite3_value_type(arguments[1]);
    int64_t number = sqlite3_value_int64(arguments[1]);
    __int128 term = (__int128)number * sqlite3_value_int64(arguments[0]);
    all->has_real |= type == SQLITE_FLOAT;
    all->sum += (sum_t)term;
    all->magnitude += (sum_t)(term < 0 ? -term : term);
    bool is_whole = type == SQLITE_INTEGER ||
                    (type == SQLITE_FLOAT && sqlite3_value_double(arguments[1]) == (double)number);
    if (!is_whole || all->magnitude > INT64_MAX)
        refuse(context);
}

static struct repeated_sum sum_of(sqlite3_context *context)
{
    const struct repeated_sum *all = sqlite3_aggregate_context(context, 0);
    return all ? *all : (struct repeated_sum){0};
}

static void give_real(sqlite3_context *context, struct repeated_sum all, int64_t divisor)
{
    if (all.magnitude >= EXACT_IN_REALS)
        refuse(context);
    else if (divisor)
        sqlite3_result_double(context, (double)(int64_t)all.sum / (double)divisor);
}

void give_count(sqlite3_context *context)
{
    sqlite3_result_int64(context, sum_of(context).count);
}

void give_sum(sqlite3_context *context)
{
    struct repeated_sum all = sum_of(context);
    if (all.has_real)
        give_real(context, all, 1);
    else if (all.count)
        sqlite3_result_int64(context, (int64_t)all.sum);
}

void give_total(sqlite3_context *context)
{
    give_real(context, sum_of(context), 1);
}

void give_average(sqlite3_context *context)
{
    give_real(context, sum_of(context), sum_of(context).count);
}
