#include "store/percentile.h"

#include "base/ranks.h"

struct number {
    union {
        int64_t integer;
        double real;
    };
    bool is_integer;
};

struct accumulator {
    VEC(struct number) numbers;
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

static bool is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static const char *check_percent(const struct accumulator *all, sqlite3_value *argument, double percent)
{
    if (argument && (!is_number(argument) || percent < 0 || percent > 100))
        return "percentile(x, p) needs a p from 0 to 100";
    return all->numbers.count && percent != all->percent ? "percentile(x, p) needs the same p for all rows"
                                                         : NULL;
}

/* SQLite is the caller, so a lack of memory must be reported to it, and not end the thread. */
static void keep_number(sqlite3_context *context, struct accumulator *all, struct number number)
{
    if (all->numbers.count == all->numbers.capacity) {
        size_t capacity = all->numbers.capacity * 2 + 8;
        struct number *grown = reallocarray(all->numbers.items, capacity, sizeof number);
        if (!grown) {
            sqlite3_result_error_nomem(context);
            return;
        }
        all->numbers.items = grown;
        all->numbers.capacity = capacity;
    }
    all->numbers.items[all->numbers.count++] = number;
}

static void add_number(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct accumulator *all = sqlite3_aggregate_context(context, sizeof *all);
    if (!all) {
        sqlite3_result_error_nomem(context);
        return;
    }
    double percent = count == 2 ? sqlite3_value_double(arguments[1]) : 50;
    const char *problem = check_percent(all, count == 2 ? arguments[1] : NULL, percent);
    if (!problem && sqlite3_value_type(arguments[0]) != SQLITE_NULL && !is_number(arguments[0]))
        problem = "percentile() and median() need numbers";
    all->percent = percent;
    if (problem)
        sqlite3_result_error(context, problem, -1);
    else if (sqlite3_value_type(arguments[0]) == SQLITE_INTEGER)
        keep_number(context, all,
                    (struct number){.integer = sqlite3_value_int64(arguments[0]), .is_integer = true});
    else if (sqlite3_value_type(arguments[0]) == SQLITE_FLOAT)
        keep_number(context, all, (struct number){.real = sqlite3_value_double(arguments[0])});
}

static void give_percentile(sqlite3_context *context)
{
    struct accumulator *all = sqlite3_aggregate_context(context, 0);
    if (!all || !all->numbers.count)
        return;
    vec_sort(&all->numbers, compare_numbers);
    struct number chosen = all->numbers.items[nearest_rank(all->numbers.count, all->percent)];
    if (chosen.is_integer)
        sqlite3_result_int64(context, chosen.integer);
    else
        sqlite3_result_double(context, chosen.real);
    vec_free(&all->numbers);
}

struct error *register_percentiles(struct database *database)
{
    static const char *const names[] = {"median", "percentile"};
    for (int i = 0; i < 2; i++)
        if (sqlite3_create_function(database->sqlite, names[i], i + 1,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL, NULL,
                                    add_number, give_percentile) != SQLITE_OK)
            return database_error(database);
    return NULL;
}
