/* The registry derives each column in C, so it is held to the public views: every column, row by row. */
#include "parquet/fleet.h"
#include "query/engine/view_batches.h"
#include "store/connection.h"
#include "support/harness.h"

static const struct monitor no_monitor;

static void succeed(struct error *error)
{
    ck_assert_msg(!error, "%s", error ? error->message : "");
}

/* Without their chunks, the engine reads the changed rows. */
static void change_database(const char *statements)
{
    AUTO_DATABASE *database = NULL;
    succeed(database_connect("perf.db", "perf.db", &no_monitor, &database));
    succeed(database_runf(database, "%s; DELETE FROM _chunks", statements));
}

static void import_host(unsigned number)
{
    generate_host("perf.data", number, 300);
    import("--name", formatted("host-%u", number));
}

typedef VEC(struct text) lines;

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

struct derived {
    struct dataset *dataset;
    enum view view;
    lines rows;
    uint64_t words[BATCH_ROWS];
};

static void add_cells(struct derived *derived, const struct column_info *column, const struct batch *batch,
                      struct text *line)
{
    struct column_cursor cursor = {.column = column};
    AUTO_TEXT scratch = {0};
    succeed(column_prepare(&cursor, derived->dataset));
    column_read(&cursor, batch, derived->words);
    batch_each (row, batch) {
        struct value value = value_of_word(cursor.tables->texts, column->type, derived->words[row], &scratch);
        if (value.type == VALUE_NULL)
            text_format(line++, "%s=NULL ", column->name);
        else if (value.type == VALUE_TEXT)
            text_format(line++, "%s='%.*s' ", column->name, (int)value.text.length, value.text.text);
        else if (value.type == VALUE_REAL)
            text_format(line++, "%s=%a ", column->name, value.real);
        else
            text_format(line++, "%s=%lld ", column->name, (long long)value.integer);
    }
    vec_free(&cursor.by_id);
}

static struct error *take_batch(void *context, const struct batch *batch)
{
    struct derived *derived = context;
    size_t first = derived->rows.count;
    vec_extend(&derived->rows, first + batch->count);
    for (size_t i = 0; view_column(derived->view, i); i++)
        add_cells(derived, view_column(derived->view, i), batch, derived->rows.items + first);
    return NULL;
}

static const char *stored_rows(struct database *database, const char *view, uint32_t recording)
{
    lines rows = {0};
    struct select query = select_rows(database, "SELECT * FROM %s WHERE recording_id = %u", view, recording);
    while (select_next(&query)) {
        struct text line = {0};
        for (int i = 0; i < sqlite3_column_count(query.statement); i++) {
            int type = sqlite3_column_type(query.statement, i);
            const char *name = sqlite3_column_name(query.statement, i);
            if (type == SQLITE_FLOAT)
                text_format(&line, "%s=%a ", name, sqlite3_column_double(query.statement, i));
            else
                text_format(&line, type == SQLITE_TEXT ? "%s='%s' " : "%s=%s ", name,
                            select_text(&query, i) ?: "NULL");
        }
        vec_push(&rows, line);
    }
    succeed(select_end(&query));
    return sorted(&rows);
}

/* Of the newest recording. */
static void compare_views(void)
{
    AUTO_SESSION session = {0};
    AUTO_SELECTION selection = {0};
    struct question question = {.session = &session, .monitor = &no_monitor};
    succeed(session_open(&session, "perf.db", &no_monitor));
    succeed(select_samples(&question, SUBJECT_ALL_EVENTS, &selection));
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        if (!view_has_batches(view))
            continue;
        AUTO_FREE struct derived *derived = xcalloc(1, sizeof *derived);
        derived->dataset = selection.recordings.items->dataset;
        derived->view = view;
        succeed(read_view(&selection, view, (struct batch_taker){take_batch, derived}));
        assert_text(sorted(&derived->rows),
                    stored_rows(session.database, view_name(view), selection.recordings.items->row->id));
    }
}

TEST(the_registry_declares_every_column_of_every_view)
{
    import_host(0);
    AUTO_TEXT declared = {0};
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        AUTO_TEXT names = {0};
        for (size_t i = 0; view_column(view, i); i++) {
            text_add_item(&names, "\n", view_column(view, i)->name);
            ck_assert_msg(*view_column(view, i)->meaning, "%s has no meaning", view_column(view, i)->name);
        }
        assert_text(text_string(&names), sql("SELECT name FROM pragma_table_info('%s')", view_name(view)));
        text_format(&declared, "'%s', ", view_name(view));
    }
    assert_text(sql("SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT IN (%s'') "
                    "AND name NOT GLOB '_*'",
                    text_string(&declared)),
                "");
}

TEST_EACH(the_registry_derives_what_the_views_show, HOST_KINDS)
{
    import_host(HOST_KINDS + (unsigned)_i);
    import_host((unsigned)_i);
    compare_views();
}

/* A hash of the row's id, which stands in for random(), since that has no seed. */
#define NOISE(salt)                                                                                          \
    "(id * " #salt " % 65521 << 48 | id * id * " #salt " % 16777213 << 24 | id * id * id * " #salt           \
    " % 16777199)"

TEST(every_bit_of_the_registers_is_read_as_the_view_reads_it)
{
    import_host(HOST_IBS_OP);
    change_database("UPDATE _samples SET ibs_valid = " NOISE(7919) " >> 5 & 4095");
    change_database("UPDATE _samples SET ibs_data = " NOISE(104729) ", ibs_data2 = " NOISE(611953));
    change_database("UPDATE _samples SET ibs_data3 = iif(id % 9, " NOISE(1299709) ", 0)");
    change_database("UPDATE _samples SET latencies = iif(id % 7, " NOISE(3571) " & 0xffffffff, 0)");
    compare_views();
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
    compare_views();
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
    compare_views();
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
    compare_views();
}

TEST(malformed_text_is_repaired)
{
    import_host(HOST_PEBS);
    change_database("UPDATE _contexts SET comm = CAST(x'61ff' AS TEXT)");
    AUTO_SESSION session = {0};
    succeed(session_open(&session, "perf.db", &no_monitor));
    succeed(dataset_load(session.datasets, TABLE_BIT(TABLE_CONTEXTS)));
    assert_text(session.datasets->tables.contexts.items[1].comm, "a\xef\xbf\xbd");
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
