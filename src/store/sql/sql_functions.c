#include "store/sql/sql_functions.h"

#include <math.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Kept by Welford's method, which does not subtract two large sums. */
struct spread {
    double count, mean, squares, origin;
};

static void add_to_spread(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct spread *spread = sqlite3_aggregate_context(context, sizeof *spread);
    if (!spread) {
        sqlite3_result_error_nomem(context);
    } else if (is_sql_number(arguments[0])) {
        long double whole = sqlite3_value_type(arguments[0]) == SQLITE_INTEGER
                                ? (long double)sqlite3_value_int64(arguments[0])
                                : sqlite3_value_double(arguments[0]);
        spread->origin =
            spread->count > 0 ? spread->origin : (double)whole; /* times differ only in their last digits */
        double value = (double)(whole - spread->origin);
        double step = value - spread->mean;
        spread->mean += step / ++spread->count;
        spread->squares += step * (value - spread->mean);
    } else if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        sqlite3_result_error(context, "stddev() needs numbers", -1);
    }
}

static void give_deviation(sqlite3_context *context, int lost_degrees)
{
    const struct spread *spread = sqlite3_aggregate_context(context, 0);
    if (spread && spread->count > lost_degrees)
        sqlite3_result_double(context, sqrt(spread->squares / (spread->count - lost_degrees)));
}

static void give_deviation_of_sample(sqlite3_context *context)
{
    give_deviation(context, 1);
}

static void give_deviation_of_all(sqlite3_context *context)
{
    give_deviation(context, 0);
}

static void report_regexp_error(sqlite3_context *context, int code)
{
    PCRE2_UCHAR cause[120] = "";
    char message[sizeof cause + 10];
    pcre2_get_error_message(code, cause, sizeof cause);
    sqlite3_snprintf(sizeof message, message, "REGEXP: %s", cause);
    sqlite3_result_error(context, message, -1);
}

static void free_pattern(void *pattern)
{
    pcre2_code_free(pattern);
}

static void match(sqlite3_context *context, const pcre2_code *pattern, sqlite3_value *subject)
{
    const unsigned char *text = sqlite3_value_text(subject);
    pcre2_match_data *place = text ? pcre2_match_data_create(1, NULL) : NULL;
    int status = place ? pcre2_match(pattern, text, (size_t)sqlite3_value_bytes(subject), 0, 0, place, NULL)
                       : PCRE2_ERROR_NOMEMORY;
    pcre2_match_data_free(place);
    if (status >= PCRE2_ERROR_NOMATCH)
        sqlite3_result_int(context, status != PCRE2_ERROR_NOMATCH);
    else
        report_regexp_error(context, status);
}

/* `text REGEXP pattern` is regexp(pattern, text). SQLite keeps the compiled pattern while that stays the
 * same. */
static void regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    pcre2_code *kept = sqlite3_get_auxdata(context, 0);
    int code = 0;
    size_t offset;
    pcre2_code *pattern = kept ? kept
                               : pcre2_compile(sqlite3_value_text(arguments[0]), PCRE2_ZERO_TERMINATED,
                                               PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!pattern)
        report_regexp_error(context, code);
    else if (sqlite3_value_type(arguments[1]) != SQLITE_NULL)
        match(context, pattern, arguments[1]);
    if (pattern && !kept)
        sqlite3_set_auxdata(context, 0, pattern, free_pattern);
}

struct error *register_functions(struct database *database)
{
    static const struct {
        const char *name;
        int arguments;
        aggregate_step *step;
        aggregate_end *result; /* NULL: it is no aggregate */
    } functions[] = {
        {"median", 1, add_to_percentile, give_percentile},
        {"percentile", 2, add_to_percentile, give_percentile},
        {"weighted_median", 2, add_to_weighted_percentile, give_percentile},
        {"weighted_percentile", 3, add_to_weighted_percentile, give_percentile},
        {"stddev", 1, add_to_spread, give_deviation_of_sample},
        {"stddev_samp", 1, add_to_spread, give_deviation_of_sample},
        {"stddev_pop", 1, add_to_spread, give_deviation_of_all},
        {"regexp", 2, regexp, NULL},
        /* See rewriting.h. */
        {"_count", 1, add_repeats_to_count, give_count},
        {"_count", 2, add_repeats_to_count, give_count},
        {"_sum", 2, add_repeats_to_sum, give_sum},
        {"_total", 2, add_repeats_to_sum, give_total},
        {"_avg", 2, add_repeats_to_sum, give_average},
        {"_median", 2, add_repeats_to_percentile, give_percentile},
        {"_percentile", 3, add_repeats_to_percentile, give_percentile},
        {"_count_distinct", 1, add_to_distinct, give_distinct},
    };
    for (size_t i = 0; i < LENGTH(functions); i++) {
        bool aggregates = functions[i].result;
        if (sqlite3_create_function(database->sqlite, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, database,
                                    aggregates ? NULL : functions[i].step,
                                    aggregates ? functions[i].step : NULL, functions[i].result) != SQLITE_OK)
            return database_error(database);
    }
    return NULL;
}
