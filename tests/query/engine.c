/* The engine against plain SQL on the views, over random keys, filters and weights. */
#include "query/scenes.h"

enum { QUERIES = 12, MOST_KEYS = 3, SEVERAL_BATCHES = 40000 };

/* For --filter. Each takes a value or a range that some sample has. */
static const char *const number_keys[] = {"latency",     "period",   "line_offset", "dso_offset", "page_size",
                                          "data_offset", "cpu_node", "locked",      "type_offset"};
static const char *const text_keys[] = {"snoop",      "tlb",       "data_symbol", "data_member",  "mode",
                                        "data_field", "data_type", "type_source", "field_problem"};

struct question {
    struct text by, columns, values, groups, options, condition;
    const struct filter_case *weight;
};

static void question_free(struct question *q)
{
    struct text *texts[] = {&q->by, &q->columns, &q->values, &q->groups, &q->options, &q->condition};
    for (size_t i = 0; i < LENGTH(texts); i++)
        vec_free(texts[i]);
}

/* Keys that bring options or companions of their own are tried alone, in top.c. */
static bool combines(const struct key_case *key, struct question *q)
{
    return !strpbrk(key->by, " ,") &&
           !has_word("line ip dso_offset dso_addr data_offset type_offset", key->by) &&
           !strstr(text_string(&q->by), key->by);
}

static void choose_keys(struct question *q, struct random *random)
{
    for (uint32_t left = random_between(random, 1, MOST_KEYS); left;) {
        const struct key_case *key = &key_cases[random_below(random, ALL_KEYS)];
        if (!combines(key, q))
            continue;
        text_add_item(&q->by, ",", key->by);
        text_add_item(&q->columns, ", ", key->columns);
        text_add_item(&q->values, ", ", key_values(key));
        text_add_item(&q->groups, ", ", key_groups(key));
        left--;
    }
}

static const char *some_value(struct random *random, const char *key)
{
    return sql(
        "SELECT %s FROM mem_samples WHERE %s NOT NULL AND %s AND sample_id %% 5 = %u LIMIT 1 OFFSET %u", key,
        key, LOADS, random_below(random, 5), random_below(random, 3));
}

static void choose_filters(struct question *q, struct random *random)
{
    const struct filter_case *filter = &filter_cases[random_below(random, ALL_FILTERS)];
    text_add(&q->options, filter->options);
    text_add(&q->condition, filter->condition);
    const char *key = number_keys[random_below(random, LENGTH(number_keys))];
    const char *value = some_value(random, key);
    if (*value && random_percent(random, 50)) {
        long long low = strtoll(value, NULL, 10);
        text_format(&q->options, " --filter %s=%lld-%lld", key, low, 3 * low);
        text_format(&q->condition, " AND %s BETWEEN %lld AND %lld", key, low, 3 * low);
    }
    key = text_keys[random_below(random, LENGTH(text_keys))];
    value = some_value(random, key);
    if (*value && random_percent(random, 30)) {
        text_format(&q->options, " --filter '%s=%s'", key, value);
        text_format(&q->condition, " AND %s = '%s'", key, value);
    }
}

/* Returns whether there were rows. */
static bool ask(struct random *random)
{
    CLEANUP(question_free) struct question q = {.weight = &weight_cases[random_below(random, 4)]};
    choose_keys(&q, random);
    choose_filters(&q, random);
    const char *top = formatted("top -r all -e mem-loads --weight %s --by %s %s", q.weight->options,
                                text_string(&q.by), text_string(&q.options));
    const char *expected = sql("SELECT %s, count(*), sum(%s) FROM %s WHERE %s AND %s AND %s GROUP BY %s",
                               text_string(&q.values), q.weight->condition, TIMED("mem_samples"), LOADS,
                               q.weight->condition, text_string(&q.condition), text_string(&q.groups));
    const char *actual =
        report_select(formatted("%s, samples, self", text_string(&q.columns)), "WHERE samples", top);
    ck_assert_msg(same_text(sorted_lines(actual), sorted_lines(expected)), "%s\n%.500s\nby SQL:\n%.500s", top,
                  sorted_lines(actual), sorted_lines(expected));
    return *expected;
}

/* In the first round, batches go to several threads, and --time skips some. */
TEST_EACH(top_equals_sql_for_random_keys_filters_and_weights, 8)
{
    struct random random = {(uint64_t)_i};
    import_scenes(SCENE_PEBS, 900 + (uint64_t)_i);
    if (!_i)
        import_long_scene("long", SCENE_PEBS, 1, SEVERAL_BATCHES);
    int with_rows = 0;
    for (int i = 0; i < QUERIES; i++)
        with_rows += ask(&random);
    ck_assert_int_ge(with_rows, QUERIES / 2);
}

TEST(no_sum_wraps)
{
    struct gen *g = gen_open("perf.data", .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN, .frequency = true);
    for (int32_t i = 0; i < 4; i++)
        gen_sample(g, .pid = 7, .tid = 7 + i, .ip = 0x1000, .addr = 0x8000, .latency = 1024,
                   .period = UINT64_C(1) << 60, .data_src = pebs_source(.from = FROM_L3_HITM),
                   .chain = LIST(CONTEXT_USER, 0x1000, 0x2000));
    gen_close(g);
    import("perf.data");
    static const char *const commands[] = {
        "top --weight cost --format csv", "stacks --weight cost --format csv", "mem --format csv",
        "sharing --format csv",           "export folded --weight cost",       "export json"};
    for (size_t i = 0; i < LENGTH(commands); i++)
        assert_contains(must(shell("perfdb %s", commands[i])), "4722366482869645213696"); /* 2^72 */
}
