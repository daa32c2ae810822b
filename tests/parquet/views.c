/* The plans read the private tables, so they are held to the public views: every column, row by row. */
#include "export/fleet/view_reader.h"
#include "parquet/fleet.h"
#include "support/harness.h"

static const struct monitor no_monitor;

static void succeed(struct error *error)
{
    ck_assert_msg(!error, "%s", error ? error->message : "");
}

static struct database *open_database(void)
{
    struct database *database = NULL;
    succeed(database_open("perf.db", &no_monitor, &database));
    return database;
}

static void change_database(const char *statements)
{
    struct database *database = NULL;
    succeed(database_connect("perf.db", "perf.db", &no_monitor, &database));
    succeed(database_run(database, statements));
    database_close(database);
}

static void import_host(unsigned number)
{
    generate_host("perf.data", number, 300);
    import("--name", formatted("host-%u", number));
}

typedef VEC(struct text) lines;

static void add_cell(struct text *line, const char *name, const struct parquet_values *values, size_t row)
{
    size_t entry = values->codes ? values->codes[row] - 1 : row;
    if (values->codes ? !values->codes[row] : !values->is_present[row])
        text_format(line, "%s=NULL ", name);
    else if (values->texts)
        text_format(line, "%s='%s' ", name, values->texts[entry]);
    else
        text_format(line, "%s=%lld ", name, (long long)values->integers[entry]);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(((const struct text *)a)->items, ((const struct text *)b)->items);
}

/* Frees the lines. */
static const char *sorted(lines *rows)
{
    vec_each (line, rows)
        text_string(line);
    vec_sort(rows, compare_lines);
    struct text all = {0};
    vec_each (line, rows) {
        text_add_item(&all, "\n", line->items);
        vec_free(line);
    }
    vec_free(rows);
    return keep(text_release(&all));
}

static const char *exported_rows(struct view_reader *reader)
{
    lines rows = {0};
    for (succeed(view_reader_next(reader)); reader->rows; succeed(view_reader_next(reader))) {
        size_t first = rows.count;
        vec_extend(&rows, first + reader->rows);
        for (size_t i = 0; i < reader->columns.count; i++) {
            struct parquet_values values = view_reader_column(reader, i);
            for (size_t row = first; row < rows.count; row++)
                add_cell(&rows.items[row], reader->columns.items[i].name, &values, row - first);
        }
    }
    return sorted(&rows);
}

static const char *stored_rows(struct database *database, const char *view, int recording)
{
    lines rows = {0};
    struct select query = select_rows(database, "SELECT * FROM %s WHERE recording_id = %d", view, recording);
    while (select_next(&query)) {
        struct text line = {0};
        for (int i = 0; i < sqlite3_column_count(query.statement); i++) {
            bool is_text = sqlite3_column_type(query.statement, i) == SQLITE_TEXT;
            text_format(&line, is_text ? "%s='%s' " : "%s=%s ", sqlite3_column_name(query.statement, i),
                        select_is_null(&query, i) ? "NULL" : select_text(&query, i));
        }
        vec_push(&rows, line);
    }
    succeed(select_end(&query));
    return sorted(&rows);
}

/* Returns whether the view's plan was used. */
static bool compare_view(struct database *database, const struct exported_view *view, int recording,
                         struct reader_limits limits)
{
    CLEANUP(view_reader_close) struct view_reader reader = {0};
    succeed(view_reader_open(&reader, database, view, recording, limits));
    assert_text(exported_rows(&reader), stored_rows(database, view->name, recording));
    return reader.plan;
}

/* Of the newest recording. */
static void compare_views(struct reader_limits limits)
{
    struct database *database = open_database();
    int recording = (int)strtol(sql("SELECT max(recording_id) FROM recordings"), NULL, 10);
    for (size_t i = 0; exported_view_at(i); i++) {
        const struct exported_view *view = exported_view_at(i);
        ck_assert_msg(compare_view(database, view, recording, limits) == (view->plan != NULL),
                      "the plan of %s lacks a column of the view", view->name);
    }
    database_close(database);
}

TEST(every_view_but_sample_frames_is_exported)
{
    import_host(0);
    AUTO_TEXT names = {0};
    for (size_t i = 0; exported_view_at(i); i++)
        text_format(&names, "'%s', ", exported_view_at(i)->name);
    assert_text(sql("SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT IN (%s'') "
                    "AND name NOT GLOB '_*'",
                    text_string(&names)),
                "sample_frames");
}

TEST_EACH(plans_equal_the_views, HOST_KINDS)
{
    import_host(HOST_KINDS + (unsigned)_i);
    import_host((unsigned)_i);
    compare_views((struct reader_limits){.group_rows = 1000, .cached_keys = 1000});
    compare_views((struct reader_limits){.group_rows = 37, .cached_keys = 5});
}

/* A hash of the row's id, which stands in for random(), since that has no seed. */
#define NOISE(salt)                                                                                          \
    "(id * " #salt " % 65521 << 48 | id * id * " #salt " % 16777213 << 24 | id * id * id * " #salt           \
    " % 16777199)"

TEST(every_bit_of_the_registers_is_read_as_the_view_reads_it)
{
    import_host(HOST_IBS_OP);
    change_database("UPDATE _samples SET ibs_valid = " NOISE(7919) " >> 5 & 1023");
    change_database("UPDATE _samples SET ibs_data = " NOISE(104729) ", ibs_data2 = " NOISE(611953));
    change_database("UPDATE _samples SET ibs_data3 = iif(id % 9, " NOISE(1299709) ", 0)");
    change_database("UPDATE _samples SET latencies = iif(id % 7, " NOISE(3571) " & 0xffffffff, 0)");
    compare_views((struct reader_limits){.group_rows = 100, .cached_keys = 100});
}

TEST(unfilled_slots_and_counters_of_branches_keep_their_places)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_SAPPHIRE_RAPIDS);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK,
              .branch_type = BRANCH_ANY | BRANCH_HW_INDEX | BRANCH_COUNTERS);
    gen_sample(g, .pid = 1, .ip = 1, .hw_index = 9,
               .branches = BRANCHES({.from = 1, .to = 2, .counters = 5}, {.counters = 6},
                                    {.from = KERNEL_BASE, .to = 4, .cycles = 65535, .counters = UINT64_MAX}));
    gen_sample(g, .pid = 1, .ip = 1);
    gen_close(g);
    import("perf.data");
    assert_sql("SELECT position, counters FROM branches", "0|5\n2|-1");
    compare_views((struct reader_limits){.group_rows = 1, .cached_keys = 1});
}

TEST_EACH(forks_inherit_the_mappings_that_the_view_gives_them, 8)
{
    import_host(0);
    struct random random = {(uint64_t)_i};
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    gen_kernel(g, KERNEL_BASE);
    for (int32_t step = 0, newest = 1; step < 200; step++) {
        int32_t pid = 1 + (int32_t)random_below(&random, (uint64_t)newest);
        uint32_t action = random_below(&random, 20);
        uint64_t start = (uint64_t)random_between(&random, 1, 8) << 12;
        if (action < 11)
            gen_mmap(g, .pid = pid, .start = start, .length = 0x1000U << action % 2,
                     .path = formatted("/%d", step));
        else if (action < 12)
            gen_mmap(g, .pid = -1, .start = 0xffffffffc0000000 + start % 0x2000, .length = 0x1000,
                     .path = "/a.ko");
        else if (action < 17)
            gen_fork(g, .pid = ++newest, .parent = pid);
        else if (action < 18)
            gen_comm(g, .pid = pid, .name = "next", .exec = true);
        else
            gen_exit(g, .pid = pid);
    }
    gen_close(g);
    import("perf.data");
    assert_sql("SELECT (SELECT count(*) FROM mappings) > (SELECT count(*) FROM _mappings), count(*) > 0 "
               "FROM _unmappings",
               "1|1");
    compare_views((struct reader_limits){.group_rows = 50, .cached_keys = 10});
}

TEST(the_interrupted_code_of_a_precise_sample_is_looked_up)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .precise_ip = 2, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    gen_ksymbol(g, .start = 0xffffffffc0000000, .length = 0x100, .name = "bpf_prog_filter");
    gen_sample(g, .pid = 1, .ip = KERNEL_BASE, .exact = true,
               .chain = LIST(CONTEXT_KERNEL, 0xffffffffc0000010));
    gen_close(g);
    import("perf.data");
    assert_sql("SELECT interrupt_symbol FROM samples", "bpf_prog_filter");
    compare_views((struct reader_limits){.group_rows = 1, .cached_keys = 1});
}

TEST(a_column_that_a_plan_lacks_is_still_exported)
{
    import_host(HOST_PEBS);
    change_database("DROP VIEW samples; CREATE VIEW samples AS SELECT *, time / 2 AS half FROM _sample_rows");
    struct database *database = open_database();
    static const struct lookup_plan *const no_lookups[] = {NULL};
    const struct view_plan plan = {.sql = samples_plan.sql, .lookups = no_lookups};
    ck_assert(!compare_view(database, &(struct exported_view){"samples", &plan}, 1,
                            (struct reader_limits){.group_rows = 64}));
    database_close(database);
}

TEST(malformed_text_is_repaired)
{
    CLEANUP(batch_free) struct batch batch = {0};
    batch_add_field(&batch, "symbol", true, true);
    field_set_text(batch.fields.items, batch_add_rows(&batch, 1), "a\xff");
    assert_text(field_values(batch.fields.items, 1).texts[0], "a\xef\xbf\xbd");
}

static const struct {
    enum host_kind kind;
    const char *change, *message;
} damages[] = {
    {HOST_CALL_STACKS, "UPDATE _callers SET caller_id = id", "form a loop"},
    {HOST_CALL_STACKS, "DELETE FROM _callers WHERE id = 2", "are missing"},
    {HOST_LBR, "UPDATE _branch_stacks SET entries = '[65536,x]'", "a branch stack is malformed"},
    {HOST_PEBS, "UPDATE _samples SET latency = 'slow' WHERE id = 9", "latency has the wrong type"},
    {HOST_PEBS, "UPDATE _contexts SET cpu = 0.5", "cpu has the wrong type"},
};

TEST_EACH(a_damaged_database_replaces_nothing, LENGTH(damages))
{
    import_host(damages[_i].kind);
    must(shell("perfdb export parquet -o fleet && cp -r fleet before"));
    change_database("UPDATE _samples SET period = 1");
    change_database(damages[_i].change);
    assert_exit(perfdb("export", "parquet", "-o", "fleet"), 1, damages[_i].message);
    must(run("diff", "-r", "before", "fleet"));
}
