/* The engine under a user's SQL, held to stock SQLite on the stored views. SEED=N tries other queries. */
#include <signal.h>

#include "query/runner.h"
#include "query/scenes.h"
#include "store/connection.h"
#include "store/sql/user_sql.h"
#include "support/harness.h"

enum { QUERIES = 70 };

#define PICK(...) pick(m, (const char *const[]){__VA_ARGS__}, LENGTH(((const char *const[]){__VA_ARGS__})))

/* The user's own, on both connections. Its values have every type and collation. */
#define OWN_OBJECTS                                                                                          \
    "CREATE TEMP TABLE mine (name TEXT COLLATE NOCASE, number INTEGER, digits TEXT, loose);"                 \
    "INSERT INTO mine VALUES ('ram', 0, '0', 1), ('L1 ', 8, '8', 'L1'), ('LOAD', 1, '1', 1.0), "             \
    "(NULL, NULL, NULL, NULL), ('table_lookup', 2, '16', x'31'), ('L3', 'x', '2.0', '2');"                   \
    "CREATE TEMP VIEW slow AS SELECT *, latency / 64 AS band FROM mem_samples WHERE latency > 40;"

struct maker {
    struct random random;
    enum view view;
    const char *source;
    bool has_open_order;
};

static const char *pick(struct maker *m, const char *const *choices, size_t count)
{
    return choices[random_below(&m->random, count)];
}

static bool chance(struct maker *m, uint32_t percent)
{
    return random_percent(&m->random, percent);
}

static const char *column(struct maker *m)
{
    size_t count = 0;
    while (view_column(m->view, count))
        count++;
    const char *usual =
        PICK("symbol", "level", "latency", "tid", "op", "recording_id", "line_offset", "dso", "depth",
             "data_member", "seconds", "ip", "time", "cache_line", "stack_id", "period");
    return find_column(m->view, usual) && chance(m, 70)
               ? usual
               : view_column(m->view, random_below(&m->random, count))->name;
}

/* Mostly one that the column has, or nearly. */
static const char *value(struct maker *m, const char *name)
{
    const char *held = sql("SELECT ifnull((SELECT quote(%s) FROM %s LIMIT 1 OFFSET %u), 1)", name,
                           view_name(m->view), random_below(&m->random, 300));
    const char *form =
        chance(m, 60) ? "%s"
                      : PICK("%s + 0.5", "%s + 0.0", "'' || %s", "upper(%s)", "%s || ' '", "(SELECT %s)",
                             "CAST(%s AS TEXT)", "CAST(%s AS INTEGER)", "lower(%s) COLLATE NOCASE", "-(%s)");
    return chance(m, 85)
               ? formatted(form, held)
               : PICK("NULL", "0", "-1", "'100'", "99.5", "9223372036854775807", "9223372036854775808",
                      "-9223372036854775808", "-1e19", "0xffffffff81000000", "1e999", "x'00'", "''", "-0.0");
}

static const char *condition(struct maker *m)
{
    const char *name = column(m);
    const char *left = chance(m, 12) ? formatted("%s COLLATE %s", name, PICK("NOCASE", "RTRIM")) : name;
    switch (random_below(&m->random, 14)) {
    case 0:
        return formatted("%s %s", left, PICK("IS NULL", "NOT NULL", "IS NOT NULL", ""));
    case 1:
        return formatted("%s BETWEEN %s AND %s", left, value(m, name), value(m, name));
    case 2:
    case 3:
        return formatted("%s %s (%s, %s, %s)", left, PICK("IN", "IN", "NOT IN"), value(m, name),
                         value(m, name), value(m, name));
    case 4:
        return formatted(
            "%s %s", name,
            PICK("LIKE 'l%'", "LIKE '%A%'", "GLOB '*a*'", "GLOB 'L?'", "NOT LIKE '%e'", "LIKE '1%'"));
    case 5:
        return formatted("%s IN (SELECT %s FROM mine)", left, PICK("name", "number", "digits", "loose"));
    case 6:
        return formatted("(%s OR %s)", condition(m), condition(m));
    case 7:
        return formatted("%s %s %s", value(m, name), PICK("=", "<", ">=", "<>"), left);
    default:
        return formatted("%s %s %s", left, PICK("=", "=", "<", "<=", ">", ">=", "<>", "IS", "IS NOT"),
                         value(m, name));
    }
}

static const char *where(struct maker *m)
{
    return chance(m, 20)   ? ""
           : chance(m, 65) ? formatted("WHERE %s", condition(m))
                           : formatted("WHERE %s AND %s", condition(m), condition(m));
}

/* Beside a least or greatest that is NULL, SQL lets a bare column come from any row. So those have no NULL.
 */
static const char *aggregate(struct maker *m)
{
    const char *form =
        PICK("count(*)", "count(%s)", "sum(%s)", "sum(%s)", "avg(%s)", "total(%s)", "min(ifnull(%s, 0))",
             "max(ifnull(%s, ''))", "COUNT ( DISTINCT %s)", "count(DISTINCT %s / 2.0)",
             "sum(DISTINCT %s %% 7)", "median(%s + 0)", "percentile(%s + 0, 99)", "sum(%s * 0.1)",
             "sum(%s %% 5 * 2.0)", "count(*) FILTER (WHERE %s > 5)", "length(group_concat(%s))",
             "sum(count(*)) OVER ()", "max(%s, count())", "%s");
    return formatted(form, column(m));
}

static const char *order(struct maker *m)
{
    return formatted("%s%s", column(m), PICK("", "", " DESC", " DESC", " COLLATE NOCASE", " NULLS LAST"));
}

static const char *limit(struct maker *m)
{
    return PICK(" LIMIT 1", " LIMIT 10", " LIMIT 300 OFFSET 20", " LIMIT 17000", "");
}

static const char *joining_query(struct maker *m)
{
    m->has_open_order = true;
    const char *rows = formatted("(SELECT * FROM %s %s)", m->source, where(m));
    const char *name = column(m);
    switch (random_below(&m->random, 7)) {
    case 0:
        return formatted("SELECT f.symbol, count(*), sum(s.recording_id) FROM %s s %s stack_frames f ON "
                         "f.stack_id = s.stack_id AND "
                         "f.depth %s GROUP BY 1",
                         rows, PICK("JOIN", "CROSS JOIN"), PICK("= 1", "< 2", "= '0'", "BETWEEN 1 AND 2"));
    case 1:
        return formatted(
            "SELECT mine.rowid, count(*), count(s.%s) FROM %s ON s.%s = mine.%s GROUP BY 1", name,
            formatted(PICK("mine JOIN %s s", "%s s LEFT JOIN mine", "mine CROSS JOIN %s AS s"), m->source),
            name, PICK("name", "number", "digits", "loose"));
    case 2:
        return formatted("SELECT r.name, s.%s, count(*) FROM recordings r JOIN %s s USING (recording_id) "
                         "WHERE r.name %s 'b' GROUP BY 1, 2",
                         name, m->source, PICK("=", "<>"));
    case 3:
        return formatted("SELECT rowid, (SELECT count(*) FROM %s WHERE %s = mine.%s) FROM mine", m->source,
                         name, PICK("name", "number", "loose"));
    case 4:
        return formatted(
            "SELECT count(*), (SELECT count(*) FROM samples) FROM %s WHERE %s IN (SELECT %s FROM %s)",
            m->source, name, name, rows);
    case 5:
        return formatted("WITH samples AS (SELECT %s AS x FROM %s %s) SELECT count(*), min(x) FROM samples "
                         "UNION ALL SELECT count(*), 0 FROM ibs_op_samples",
                         name, m->view == VIEW_SAMPLES ? "mem_samples" : m->source, where(m));
    default:
        return formatted("SELECT count(*), sum(s.depth) FROM sample_frames s WHERE stack_id IN (SELECT "
                         "stack_id FROM %s) AND recording_id = 2",
                         rows);
    }
}

static const char *random_query(struct maker *m)
{
    static const enum view views[] = {VIEW_MEM_SAMPLES, VIEW_MEM_SAMPLES,    VIEW_MEM_SAMPLES,
                                      VIEW_SAMPLES,     VIEW_IBS_OP_SAMPLES, VIEW_IBS_FETCH_SAMPLES,
                                      VIEW_STACK_FRAMES};
    m->view = views[random_below(&m->random, LENGTH(views))];
    m->source = m->view == VIEW_MEM_SAMPLES && chance(m, 15) ? "slow" : view_name(m->view);
    m->has_open_order = false;
    switch (random_below(&m->random, 10)) {
    case 0:
        return formatted("SELECT %s, %s FROM %s %s", aggregate(m), aggregate(m), m->source, where(m));
    case 1:
    case 2:
    case 3:
        return formatted("SELECT %s, %s, %s, %s FROM %s %s GROUP BY %s%s", column(m), column(m), aggregate(m),
                         aggregate(m), m->source, where(m), PICK("1", "1, 2", "2, 1"),
                         PICK("", " ORDER BY 1 DESC, 2", " HAVING count(*) > 1"));
    case 4:
        return formatted("SELECT %s, %s FROM %s %s ORDER BY %s, %s%s", column(m), column(m), m->source,
                         where(m), order(m), order(m), limit(m));
    case 5:
        return formatted("SELECT * FROM %s %s ORDER BY %s LIMIT 5", m->source, where(m), order(m));
    case 6:
        return formatted("SELECT %s %s, %s FROM %s %s%s", PICK("DISTINCT", ""), column(m), column(m),
                         m->source, where(m), PICK("", " ORDER BY 1, 2"));
    default:
        return joining_query(m);
    }
}

struct lines {
    struct row_sink sink;
    size_t columns;
    VEC(char *) rows;
};

static struct error *add_names(struct row_sink *sink, const char *title, const struct column *columns,
                               size_t count)
{
    (void)title;
    struct lines *lines = (struct lines *)sink;
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&names, "%s|", columns[i].name);
    lines->columns = count;
    vec_push(&lines->rows, text_release(&names));
    return NULL;
}

static struct error *add_line(struct row_sink *sink, const struct value *values)
{
    struct lines *lines = (struct lines *)sink;
    struct text line = {0};
    for (const struct value *cell = values; cell < values + lines->columns; cell++)
        if (cell->type == VALUE_INTEGER)
            text_format(&line, "%lld|", (long long)cell->integer);
        else if (cell->type == VALUE_REAL)
            text_format(&line, "%a|", cell->real);
        else
            text_format(&line, "%d'%.*s'|", cell->type, (int)cell->text.length, cell->text.text ?: "");
    vec_push(&lines->rows, text_release(&line));
    return NULL;
}

static struct error *end_lines(struct row_sink *sink)
{
    (void)sink;
    return NULL;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A query that fails gives only its error. */
static char *text_of(struct lines *lines, struct error *error, bool sorts)
{
    struct text all = {0};
    if (sorts)
        vec_sort(&lines->rows, by_text);
    vec_each (row, &lines->rows) {
        text_format(&all, "%s\n", *row);
        free(*row);
    }
    vec_free(&lines->rows);
    all.count = error ? 0 : all.count;
    text_add(&all, error ? "fails" : "");
    error_free(error);
    return text_release(&all);
}

/* How many statements read the chunks, counted repeats, and hashed a distinct count. */
struct uses {
    size_t chunks, repeats, distinct;
    bool has_read;
};

static int note_use(unsigned event, void *context, void *statement, void *text)
{
    (void)event, (void)text;
    struct uses *uses = context;
    const char *query = sqlite3_sql(statement);
    uses->has_read |= strstr(query, "FROM _chunks") != NULL;
    uses->repeats += strstr(query, "(_repeats") && !starts_with(query, "EXPLAIN");
    uses->distinct += strstr(query, "_count_distinct(") || strstr(query, "_count_distinct (");
    return 0;
}

static const struct monitor no_monitor;

static char *served_answer(const char *query, const char *recording, bool sorts, struct uses *uses)
{
    AUTO_SESSION session = {0};
    AUTO_RUNNER runner = {&session, .monitor = &no_monitor};
    struct run *run = runner_add(&runner);
    const char *script = formatted(OWN_OBJECTS "%s", query);
    ck_assert_ptr_null(session_open(&session, "perf.db", &no_monitor));
    ck_assert_ptr_null(question_read(&run->question, &query_report,
                                     &(struct settings){&(struct setting){"recording", recording}, 1, 1},
                                     (struct strings){&script, 1, 1}));
    sqlite3_trace_v2(session.database->sqlite, SQLITE_TRACE_STMT, note_use, uses);
    struct lines lines = {.sink = {add_names, add_line, end_lines, false}};
    uses->has_read = false;
    ck_assert_ptr_null(runner_answer(&runner, run, &lines.sink));
    uses->chunks += uses->has_read;
    return text_of(&lines, run_take_error(run), sorts);
}

static char *stock_answer(const char *query, const char *recording_id, bool sorts)
{
    AUTO_DATABASE *database = NULL;
    ck_assert_ptr_null(database_open("perf.db", &no_monitor, &database));
    ck_assert_ptr_null(database_run(database, "PRAGMA query_only = OFF;" OWN_OBJECTS));
    for (enum view view = 0; recording_id && view < VIEW_COUNT; view++)
        ck_assert_ptr_null(
            database_runf(database, "CREATE TEMP VIEW %s AS SELECT * FROM main.%s WHERE recording_id = %s",
                          view_name(view), view_name(view), recording_id));
    struct lines lines = {.sink = {add_names, add_line, end_lines, false}};
    struct error *error = stream_query(database, query, &lines.sink);
    return text_of(&lines, error, sorts);
}

/* Returns whether it gave rows. */
static bool assert_same_answer(const char *query, const char *recording_id, bool has_open_order,
                               struct uses *uses)
{
    AUTO_FREE char *stock = stock_answer(query, recording_id, has_open_order);
    AUTO_FREE char *served = served_answer(query, recording_id ?: "all", has_open_order, uses);
    size_t same = 0;
    while (stock[same] && stock[same] == served[same])
        same++;
    same -= MIN(same, 60);
    ck_assert_msg(strcmp(stock, served) == 0, "-r %s: %s\n%.200s\nand not\n%.200s", recording_id ?: "all",
                  query, served + same, stock + same);
    return count_of(stock, "\n") > 1;
}

TEST_EACH(random_queries_give_what_stock_sqlite_gives, 3)
{
    uint64_t seed = strtoul(getenv("SEED") ?: "0", NULL, 10) * 3 + (unsigned)_i;
    import_long_scene("a", SCENE_PEBS, seed, 18000);
    import_long_scene("b", SCENE_IBS, seed, 17000);
    import_long_scene("c", SCENE_PEBS, seed + 100, 700);
    struct maker maker = {.random = {seed}};
    struct uses uses = {0};
    size_t with_rows = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        const char *query = random_query(&maker);
        with_rows += assert_same_answer(query, chance(&maker, 15) ? "2" : NULL, maker.has_open_order, &uses);
    }
    ck_assert_uint_gt(with_rows, QUERIES / 2);
    ck_assert_uint_gt(uses.chunks, QUERIES / 3);
    ck_assert_uint_gt(uses.repeats, 1);
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long queries take two lines */
static const char *const hard_queries[] = {
    /* SQLite drops rows that the engine took for the first. */
    "SELECT sample_id, level FROM mem_samples WHERE level IN ('l1', 'L3') ORDER BY latency, level LIMIT 40",
    "SELECT count(*) FROM samples WHERE (tid, cpu) IN (SELECT tid, cpu FROM samples WHERE sample_id < 4)",
    "SELECT count(*), sum(b.period % 9) FROM mem_samples a JOIN samples b ON b.sample_id = a.sample_id + 1",
    "SELECT count(*), sum(f.depth) FROM samples s JOIN stack_frames f ON f.stack_id = s.stack_id OR "
    "f.stack_id < s.cpu",
    "SELECT count(*) FROM mem_samples WHERE sample_id < 9000 OR sample_id > 8000 AND sample_id < 12000",
    "SELECT (SELECT sum(latency) FROM recordings), count(*) FROM mem_samples",
    "SELECT name, count(*), count(tid) FROM mine LEFT JOIN samples ON cpu = number GROUP BY 1 ORDER BY 1",
    "SELECT count(DISTINCT name) FROM mine, mem_samples",
    "SELECT count(DISTINCT iif(cpu, upper(op), op) COLLATE NOCASE) FROM mem_samples",
    "SELECT count(DISTINCT iif(cpu, tid, tid + 0.0)), count(DISTINCT iif(cpu, '1', x'31')) FROM samples",
    /* More values than the hash table holds. */
    "SELECT count(DISTINCT a.sample_id * 16 + b.sample_id) FROM samples a, main.samples b WHERE b.sample_id "
    "< 19",
    "SELECT \"count(*)\" FROM (SELECT count(*) FROM samples WHERE cpu)",
    "SELECT count(*) over, 'count(*) FROM samples' -- sum(1\nFROM \"samples\" first WHERE cpu",
    "SELECT sum(ip) FROM samples",
    "SELECT (SELECT min(latency) FROM mem_samples), max(latency), sample_id FROM mem_samples",
    "SELECT data_member, min(level), max(cost) FROM mem_samples WHERE locked GROUP BY 1",
    "SELECT count(*) FROM mem_samples WHERE line_offset = '8' OR cost IN ('0', '1')",
    "SELECT main.samples.cpu, count(*) FROM samples GROUP BY 1",
    "SELECT stack_id, depth, symbol FROM stack_frames WHERE stack_id IN (SELECT stack_id FROM samples WHERE "
    "cpu) ORDER BY 1, 2",
    "SELECT symbol, rank() OVER (ORDER BY count(*)), sum(period) FROM samples GROUP BY 1 ORDER BY 1",
};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

TEST(hard_queries_give_what_stock_sqlite_gives)
{
    import_long_scene("a", SCENE_PEBS, 1, 36000);
    struct uses uses = {0};
    for (size_t i = 0; i < LENGTH(hard_queries); i++)
        assert_same_answer(hard_queries[i], NULL, false, &uses);
    ck_assert_uint_ge(uses.chunks, LENGTH(hard_queries) - 3);
    ck_assert_uint_ge(uses.distinct, 2);
}

TEST(served_views_leave_no_trace_and_yield_to_the_users_own)
{
    import_long_scene("a", SCENE_PEBS, 1, 20000);
    const char *count = sql("SELECT count(*) FROM samples WHERE cpu = 1");
    const char *own_table =
        "BEGIN; CREATE TEMP TABLE t AS SELECT tid FROM samples WHERE cpu = 1; COMMIT;"
        "SELECT count(*) AS n, (SELECT group_concat(name) FROM sqlite_temp_master) AS names FROM t";
    const char *own_view = "CREATE TEMP VIEW Samples AS SELECT * FROM main.samples WHERE cpu = 1;"
                           "SELECT count(*) AS n FROM samples";
    assert_text(must(perfdb("query", "--format", "csv", own_table)), formatted("n,names\n%s,t\n", count));
    assert_text(must(perfdb("query", "--format", "csv", own_view)), formatted("n\n%s\n", count));
    assert_contains(must(perfdb("query", "EXPLAIN QUERY PLAN SELECT sum(latency) FROM mem_samples")),
                    "chunks");
}

TEST(ctrl_c_stops_a_served_query)
{
    import_long_scene("a", SCENE_PEBS, 1, 20000);
    struct outcome stopped =
        run("timeout", "--preserve-status", "-s", "INT", "-k", "20", "0.5", "perfdb", "query",
            "SELECT count(*) FROM samples a, samples b, samples c WHERE a.time + b.time < c.time");
    ck_assert_int_eq(stopped.status, 128 + SIGINT);
}
