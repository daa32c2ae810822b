/* The public views: their columns, their plans, and how other SQLite clients see them. */
#include <unistd.h>

#include "support/harness.h"
#include "track/log_writer.h"

#define SAMPLE                                                                                               \
    "sample_id recording_id event_id event time cpu process_id pid tid comm mode ip exact_ip interrupt_ip "  \
    "period dso build_id dso_offset dso_addr symbol file line stack_id seconds cgroup off_cpu preempted"
#define FRAME "stack_id recording_id depth ip dso dso_offset dso_addr symbol file line inlined origin"

/* Names that users build on. More may be added; none may go. */
static const char *const views[][2] = {
    {"recordings", "recording_id name path digest hostname os_release perf_version arch cpu_desc cpuid "
                   "nr_cpus cmdline cache_line_size first_time last_time wall_clock_offset samples complete"},
    {"events", "event_id recording_id name pmu mechanism period_unit precise_ip precise_distribution ldlat "
               "l3_miss_only branch_mode samples period_sum lost"},
    {"processes", "process_id recording_id pid comm start_time end_time"},
    {"mappings", "process_id recording_id start_addr end_addr file_offset dso start_time end_time"},
    {"binaries", "recording_id dso build_id symbols_from samples"},
    {"samples", SAMPLE},
    {"mem_samples", SAMPLE
     " addr phys_addr page_size access_size cpu_node cache_line line_offset latency instr_latency "
     "retire_latency data_src op level missed_level remote region snoop tlb locked blocked_by_data "
     "blocked_by_address data_mapping data_symbol data_offset data_member data_field data_type "
     "type_offset type_source field_problem allocation_id alloc_offset alloc_size alloc_site alloc_stack_id "
     "served_by page_addr cost"},
    {"allocations",
     "allocation_id recording_id process_id tid addr size start_time end_time alloc_site alloc_stack_id"},
    {"alloc_sites", "recording_id alloc_site blocks bytes"},
    {"type_fields", "recording_id data_type type_size member member_type type_offset size"},
    {"ibs_op_samples", SAMPLE
     " rip_invalid tag_to_ret comp_to_ret is_branch branch_taken branch_mispredicted is_return "
     "branch_target_ip microcode is_load is_store sw_prefetch access_size dc_miss l2_miss dc_miss_latency "
     "open_mem_reqs no_mab_alloc l1_tlb_miss l2_tlb_miss tlb_refill_latency misaligned locked uncacheable "
     "write_combining source_code remote_node addr phys_addr op_ctl op_data op_data2 op_data3"},
    {"ibs_fetch_samples", SAMPLE " fetch_latency completed ic_miss l2_miss l3_miss op_cache_miss l1_tlb_miss "
                                 "l2_tlb_miss itlb_refill_latency page_size addr phys_addr fetch_ctl"},
    {"trace_samples", SAMPLE " fields"},
    {"switches", "recording_id time cpu pid tid direction preempted other_pid other_tid seconds"},
    {"labels", "recording_id key value"},
    {"stacks", "stack_id recording_id truncated"},
    {"stack_frames", FRAME},
    {"sample_frames", FRAME " sample_id event_id period"},
    {"branches", "sample_id recording_id event_id position from_ip to_ip from_dso to_dso from_symbol "
                 "to_symbol mispredicted cycles type speculation in_transaction aborted counters"},
    {"branch_edges", "recording_id event_id from_dso from_offset from_symbol to_dso to_offset to_symbol "
                     "count mispredicted_count cycles_sum"},
    {"diagnostics", "recording_id code count message"},
};

static const char *const examples[] = {"pebs.data", "ibs.data", "lbr.data"};

static void import_examples(void)
{
    for (size_t i = 0; i < LENGTH(examples); i++)
        import("--binaries", data_file(""), data_file(examples[i]));
}

/* No example was tracked, so none has allocations. */
static void import_tracked(void)
{
    struct logged block = {LOG_HEAP_BEGIN, .time = 10, .address = 0x7e0000000000, .size = 64, .site = 16};
    struct log_writer *log = log_start();
    log_add(log, block);
    log_save(log);
    struct gen *g = open_tracked();
    gen_sample(g, .pid = TRACKED_PID, .time = 20, .ip = CODE, .addr = block.address, .latency = 9,
               .data_src = pebs_source(.from = FROM_RAM));
    gen_close(g);
    import("perf.data");
}

/* Nor has any a tracepoint, a switch or a label. */
static void import_traced(void)
{
    struct gen *g = gen_open("traced.data");
    gen_event(g, .name = "sched:sched_wakeup", .type = TYPE_TRACEPOINT, .config = 1);
    gen_sample(g, .pid = 1, .time = 10, .ip = CODE);
    gen_record(g, .type = RECORD_SWITCH, .pid = 1, .time = 20);
    gen_close(g);
    import("--label", "build=main", "traced.data");
}

TEST(every_view_has_its_promised_columns)
{
    import(data_file("pebs.data"));
    for (size_t i = 0; i < LENGTH(views); i++) {
        const char *columns = sql("SELECT group_concat(name, ' ') FROM pragma_table_info('%s')", views[i][0]);
        for (char *rest = keep(xstrdup(views[i][1])); rest;) {
            const char *column = strsep(&rest, " ");
            ck_assert_msg(has_word(columns, column), "%s lacks %s", views[i][0], column);
        }
    }
}

TEST(every_view_and_column_is_in_the_manual)
{
    import(data_file("pebs.data"));
    const char *manual = read_file(source_file("docs/schema.md"), NULL);
    const char *names =
        sql("WITH v AS (SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*') "
            "SELECT name FROM v UNION SELECT c.name FROM v, pragma_table_info(v.name) c");
    for (char *rest = keep(xstrdup(names)); rest;) {
        const char *name = strsep(&rest, "\n");
        ck_assert_msg(strstr(manual, formatted("`%s`", name)), "docs/schema.md lacks %s", name);
    }
}

TEST(the_stock_shell_reads_every_view_of_a_read_only_file)
{
    need_program("sqlite3");
    import_examples();
    import_tracked();
    import_traced();
    must(shell("mkdir locked; mv perf.db locked; chmod 444 locked/perf.db; chmod 555 locked"));
    /* Permissions do not bind root. */
    const char *user =
        geteuid() == 0 && run("setpriv", "--reuid=65534", "test", "-r", "locked/perf.db").status == 0
            ? "setpriv --reuid=65534"
            : "";
    for (size_t i = 0; i < LENGTH(views); i++) {
        const char *theirs = must(shell("%s sqlite3 -init /dev/null -nullvalue NULL locked/perf.db 'PRAGMA "
                                        "trusted_schema = OFF; SELECT * FROM %s'",
                                        user, views[i][0]));
        const char *ours = must(perfdb("query", "-d", "locked/perf.db", "--format", "jsonl",
                                       formatted("SELECT * FROM %s", views[i][0])));
        ck_assert_msg(*theirs || same_text(views[i][0], "diagnostics"), "%s is empty", views[i][0]);
        ck_assert_uint_eq(count_of(theirs, "\n"), count_of(ours, "\n"));
    }
}

static const char *without_ids(const char *database, const char *view, const char *recording)
{
    const char *columns = sql_in(database,
                                 "SELECT group_concat(name) FROM pragma_table_info('%s') WHERE name NOT GLOB "
                                 "'*_id' AND name <> 'import_order'",
                                 view);
    return sql_in(
        database,
        "SELECT %s FROM %s WHERE recording_id = (SELECT recording_id FROM recordings WHERE name = '%s')",
        columns, view, recording);
}

TEST_EACH(a_recording_reads_the_same_beside_others, LENGTH(examples))
{
    import(data_file("pebs-padded.data"));
    import_examples();
    import("-d", "alone.db", "--binaries", data_file(""), data_file(examples[_i]));
    for (size_t i = 0; i < LENGTH(views); i++)
        assert_text(without_ids("perf.db", views[i][0], examples[_i]),
                    without_ids("alone.db", views[i][0], examples[_i]));
}

TEST(ids_are_unique_and_lead_to_rows_of_the_same_recording)
{
    import_examples();
    assert_sql("SELECT count(DISTINCT sample_id) FROM samples JOIN events USING (event_id, recording_id) "
               "JOIN processes USING (process_id, recording_id) JOIN stacks USING (stack_id, recording_id)",
               "2800");
    assert_sql("SELECT count(*) FROM samples s JOIN sample_frames f USING (sample_id) WHERE depth = 0 AND "
               "origin = 'sample' AND f.ip = s.ip",
               "2800");
    assert_text(sql("SELECT samples, period_sum FROM events ORDER BY event_id"),
                sql("SELECT count(*), sum(period) FROM samples GROUP BY event_id ORDER BY event_id"));
}

/* The work of a query, as SQLite counts it. A plan's text differs between versions; this does not. */
static long steps_of(const char *query)
{
    const char *statistics = must(run("sqlite3", "-init", "/dev/null", "perf.db", ".stats vmstep", query));
    assert_contains(statistics, "VM-steps: ");
    return strtol(strstr(statistics, "VM-steps: ") + strlen("VM-steps: "), NULL, 10);
}

TEST(looking_up_one_sample_or_stack_scans_no_other)
{
    static const char *const lookups[][2] = {
        {"samples", "sample_id"},        {"mem_samples", "sample_id"},
        {"ibs_op_samples", "sample_id"}, {"ibs_fetch_samples", "sample_id"},
        {"sample_frames", "sample_id"},  {"branches", "sample_id"},
        {"stacks", "stack_id"},          {"stack_frames", "stack_id"}};
    need_program("sqlite3");
    import_examples();
    for (size_t i = 0; i < LENGTH(lookups); i++) {
        const char *id = sql("SELECT max(%s) FROM %s", lookups[i][1], lookups[i][0]);
        long steps = steps_of(
            formatted("SELECT recording_id FROM %s WHERE %s = %s", lookups[i][0], lookups[i][1], id));
        ck_assert_msg(steps < 600, "%s took %ld steps", lookups[i][0], steps);
    }
}

TEST(unused_columns_and_other_recordings_cost_nothing)
{
    need_program("sqlite3");
    import_examples();
    ck_assert_int_lt(steps_of("SELECT sum(latency) FROM mem_samples"), 2800 * 17);
    ck_assert_int_lt(steps_of("SELECT sum(period) FROM samples WHERE recording_id = 3"), 400 * 16);
}
