/* The SQL aggregates percentile() and median(). */
#include "query/report_rows.h"

enum { MOST = 1200 };

/* The smallest value that at least `tenths` thousandths of the values do not exceed. */
static int64_t naive_percentile(const int64_t *values, size_t count, size_t tenths)
{
    int64_t best = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t at_most = 0;
        for (size_t j = 0; j < count; j++)
            at_most += values[j] <= values[i];
        if (at_most * 1000 >= tenths * count)
            best = MIN(best, values[i]);
    }
    return best;
}

TEST_EACH(percentiles_match_a_naive_model, 12)
{
    static const size_t counts[] = {1, 2, 3, 10, 100, 1000};
    static const size_t tenths[] = {0, 1, 70, 250, 500, 570, 900, 990, 999, 1000};
    struct random random = {(uint64_t)_i};
    size_t count = _i < (int)LENGTH(counts) ? counts[_i] : random_between(&random, 1, MOST);
    int64_t values[MOST];
    AUTO_TEXT query = {0};
    AUTO_TEXT expected = {0};
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)random_next(&random) >> (_i % 2 ? 59 : 1);
    text_add(&query, "SELECT median(column1)");
    text_format(&expected, "%lld", (long long)naive_percentile(values, count, 500));
    for (size_t i = 0; i < LENGTH(tenths); i++) {
        text_format(&query, ", percentile(column1, %zu.%zu)", tenths[i] / 10, tenths[i] % 10);
        text_format(&expected, ",%lld", (long long)naive_percentile(values, count, tenths[i]));
    }
    text_add(&query, " FROM (VALUES (NULL)");
    for (size_t i = 0; i < count; i++)
        text_format(&query, ", (%lld)", (long long)values[i]);
    write_text("query.sql", formatted("%s)", text_string(&query)));
    import(data_file("lbr.data"));
    assert_text(must(shell("perfdb query -f query.sql --format csv | tail -n 1 | tr -d '\\r\\n'")),
                text_string(&expected));
}

TEST(percentiles_take_reals_and_groups_and_give_null_for_nothing)
{
    import(data_file("pebs.data"));
    assert_text(report("m", "query 'SELECT median(column1) AS m FROM (VALUES (1), (2.5), (7))'"), "2.5");
    assert_text(report("m", "query 'SELECT median(latency) AS m FROM mem_samples WHERE 0'"), "NULL");
    assert_same_rows(
        report("level, op, p",
               "query 'SELECT level, op, percentile(latency, 90) AS p FROM mem_samples GROUP BY 1, 2'"),
        report("level, op, p90", "mem --by level"));
}

TEST(percentiles_refuse_what_has_no_answer)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("query", "SELECT percentile(latency, 101) FROM mem_samples"), 1, "from 0 to 100");
    assert_exit(perfdb("query", "SELECT percentile(latency, NULL) FROM mem_samples"), 1, "from 0 to 100");
    assert_exit(perfdb("query", "SELECT percentile(latency, cpu) FROM mem_samples"), 1, "the same p");
    assert_exit(perfdb("query", "SELECT median(comm) FROM samples"), 1, "need numbers");
}
