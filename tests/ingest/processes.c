/* Processes, threads and their maps over time. */
#include "app.h"

#define assert_places(expected)                                                                              \
    assert_sql("SELECT comm, dso, dso_offset FROM samples ORDER BY time", expected)

TEST(a_child_has_the_maps_that_its_parent_had_at_the_fork)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_fork(g, .time = 10, .pid = 8, .parent = PID);
    app_mmap(g, .time = 20, .start = APP, .length = APP_SIZE, .path = "/later");
    gen_mmap(g, .time = 30, .pid = 8, .start = 0x900000, .length = 0x1000, .path = "/of-child");
    gen_sample(g, .pid = 8, .ip = APP + 1);
    app_sample(g, .ip = APP + 2);
    app_sample(g, .ip = 0x900000);
    close_and_import(g);
    assert_places("app|/generated/app|1\napp|/later|2\napp|NULL|NULL");
    assert_sql("SELECT pid, dso, m.start_time, m.end_time FROM mappings m JOIN processes USING (process_id) "
               "ORDER BY 1, 3",
               "7|/generated/app|2|20\n7|/later|20|NULL\n8|/generated/app|10|NULL\n8|/of-child|30|NULL");
    assert_diagnosed("unmapped_ip", "1");
}

TEST(a_fork_that_perf_made_up_copies_no_maps)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_comm(g, .time = TIME_ZERO, .pid = 1, .name = "init");
    gen_mmap(g, .time = TIME_ZERO, .pid = 1, .start = APP, .length = APP_SIZE, .path = "/init");
    gen_fork(g, .time = TIME_ZERO, .pid = PID, .parent = 1, .synthesized = true);
    gen_comm(g, .time = TIME_ZERO, .pid = PID, .name = "app");
    app_mmap(g, .time = TIME_ZERO, .start = 0x1000, .length = 0x1000, .path = "/first");
    app_mmap(g, .time = TIME_ZERO, .start = 0x1000, .length = 0x1000, .path = "/second");
    app_sample(g, .ip = APP);
    app_sample(g, .ip = 0x1001);
    close_and_import(g);
    assert_places("app|NULL|NULL\napp|/second|1");
    assert_sql("SELECT pid, comm, start_time FROM processes ORDER BY pid", "1|init|NULL\n7|app|NULL");
}

TEST(exec_starts_an_address_space_and_a_rename_does_not)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    app_sample(g, .time = 10, .ip = APP);
    gen_comm(g, .time = 20, .pid = PID, .name = "renamed");
    app_sample(g, .time = 30, .ip = APP);
    gen_comm(g, .time = 40, .pid = PID, .name = "next", .exec = true);
    app_sample(g, .time = 50, .ip = APP);
    close_and_import(g);
    assert_places("app|/generated/app|0\nrenamed|/generated/app|0\nnext|NULL|NULL");
    assert_sql(
        "SELECT start_time, end_time, count(*) FROM processes JOIN samples USING (process_id) GROUP BY 1",
        "1|40|2\n40|NULL|1");
}

TEST(threads_share_maps_and_have_their_own_names)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_fork(g, .pid = PID, .tid = 8);
    app_sample(g, .tid = 8, .ip = APP);
    gen_comm(g, .pid = PID, .tid = 8, .name = "worker");
    app_mmap(g, .tid = 8, .start = 0x1000, .length = 0x1000, .path = "/plugin");
    app_sample(g, .ip = 0x1000);
    gen_exit(g, .pid = PID);
    app_sample(g, .tid = 8, .ip = APP);
    gen_exit(g, .time = 99999, .pid = PID, .tid = 8);
    close_and_import(g);
    assert_places("app|/generated/app|0\napp|/plugin|0\nworker|/generated/app|0");
    assert_sql("SELECT pid, comm, end_time FROM processes", "7|app|99999");
}

TEST(a_pid_that_is_used_again_is_another_process_and_late_samples_resolve)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_comm(g, .time = 5, .pid = 1, .name = "shell");
    gen_exit(g, .time = 10, .pid = PID);
    app_sample(g, .time = 11, .ip = APP);
    gen_fork(g, .time = 20, .pid = PID, .parent = 1);
    app_sample(g, .time = 21, .ip = APP);
    close_and_import(g);
    assert_places("app|/generated/app|0\nshell|NULL|NULL");
    assert_sql("SELECT start_time, end_time FROM processes WHERE pid = 7 ORDER BY 1", "1|10\n20|NULL");
}

/* With `perf record -p`, or after lost records, a thread may be known only from its samples. */
TEST(a_thread_that_outlives_all_known_ones_keeps_its_maps)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_exit(g, .pid = PID);
    app_sample(g, .tid = 8, .ip = APP);
    for (int32_t pid = 100; pid < 5100; pid++) {
        gen_fork(g, .pid = pid, .parent = 1);
        gen_exit(g, .pid = pid);
        if (pid % 1000 == 0)
            app_sample(g, .tid = 8, .ip = APP);
    }
    app_sample(g, .tid = 8, .ip = APP);
    close_and_import(g);
    assert_sql("SELECT count(*), count(dso) FROM samples", "7|7");
}

TEST(one_program_at_two_bases_has_equal_offsets)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_mmap(g, .pid = 8, .start = 0x7000000, .length = APP_SIZE, .path = "/generated/app");
    app_sample(g, .ip = APP + 0x123);
    gen_sample(g, .pid = 8, .ip = 0x7000123);
    close_and_import(g);
    assert_sql(
        "SELECT count(DISTINCT process_id), count(DISTINCT ip), dso_offset FROM samples GROUP BY dso, 3",
        "2|2|291");
    assert_sql("SELECT dso, samples FROM binaries", "/generated/app|2");
}

TEST(a_later_map_splits_an_earlier_one)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    app_mmap(g, .time = 10, .start = 1000, .length = 300, .offset = 5000, .path = "/old");
    app_sample(g, .time = 11, .ip = 1150);
    app_mmap(g, .time = 20, .start = 1100, .length = 100, .path = "/new");
    for (uint64_t ip = 1099; ip < 1300; ip += ip % 100 ? 1 : 99)
        app_sample(g, .ip = ip);
    close_and_import(g);
    assert_places("app|/old|5150\napp|/old|5099\napp|/new|0\napp|/new|99\napp|/old|5200\napp|/old|5299");
    assert_sql("SELECT start_addr, end_addr, file_offset, dso, start_time, end_time FROM mappings "
               "WHERE dso IN ('/old', '/new') ORDER BY start_time, start_addr",
               "1000|1300|5000|/old|10|20\n1000|1100|5000|/old|20|NULL\n1100|1200|0|/"
               "new|20|NULL\n1200|1300|5200|/old|20|NULL");
}

TEST_EACH(a_sample_that_stands_before_its_map_is_resolved_by_time, 4)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    app_sample(g, .time = 30, .ip = 0x1000);
    app_sample(g, .time = 10, .ip = 0x1000);
    for (int round = 0; round < _i; round++)
        gen_round(g);
    app_mmap(g, .time = 20, .start = 0x1000, .length = 0x1000, .path = "/late");
    gen_comm(g, .time = 21, .pid = PID, .name = "late");
    close_and_import(g);
    assert_places("app|NULL|NULL\nlate|/late|0");
}

TEST(a_record_that_comes_far_too_late_is_kept_and_counted)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_comm(g, .time = 20, .pid = PID, .name = "renamed");
    for (int i = 1; i <= 100000; i++) {
        app_sample(g, .ip = APP);
        if (i % 1000 == 0)
            gen_round(g);
    }
    app_sample(g, .time = 10, .ip = APP + 1);
    close_and_import(g);
    assert_sql("SELECT count(*), min(time), comm, dso_offset FROM samples", "100001|10|app|1");
    assert_diagnosed("out_of_order", "1");
}

TEST(records_without_times_keep_the_order_of_the_file)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .no_sample_id = true);
    app_sample(g, .ip = APP);
    app_mmap(g, .start = APP, .length = APP_SIZE, .path = "/next", .version_1 = true);
    app_sample(g, .ip = APP);
    close_and_import(g);
    assert_places("app|/generated/app|0\napp|/next|0");
}

TEST(kernel_code_is_in_the_image_a_module_or_a_registered_symbol)
{
    const uint64_t module = 0xffffffffc0000000;
    const uint64_t bpf = 0xffffffffc1000000;
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_mmap(g, .pid = -1, .start = module, .length = 0x1000, .path = "/generated/ext4.ko");
    gen_ksymbol(g, .start = bpf, .length = 64, .name = "bpf_prog_x");
    gen_sample(g, .ip = KERNEL_BASE + 5);
    app_sample(g, .ip = module + 6);
    app_sample(g, .ip = bpf + 7);
    gen_ksymbol(g, .start = bpf, .length = 64, .name = "bpf_prog_x", .removed = true);
    app_sample(g, .ip = bpf + 7);
    close_and_import(g);
    assert_places("swapper|[kernel.kallsyms]|5\napp|/generated/ext4.ko|6\napp|bpf_prog_x|7\napp|NULL|NULL");
    assert_sql("SELECT count(*) FROM samples WHERE ip = 0xffffffff81000005; SELECT count(*) FROM mappings "
               "WHERE process_id IS NULL",
               "1\n3");
}

TEST(a_guest_address_is_not_looked_up_in_the_host)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    app_sample(g, .ip = APP, .mode = MODE_GUEST_USER);
    app_sample(g, .ip = KERNEL_BASE, .mode = MODE_GUEST_KERNEL);
    app_sample(g, .ip = KERNEL_BASE, .mode = MODE_HYPERVISOR);
    close_and_import(g);
    assert_sql("SELECT mode, dso FROM samples ORDER BY time",
               "guest_user|NULL\nguest_kernel|NULL\nhypervisor|NULL");
}

TEST(a_build_id_comes_from_the_map_or_from_the_header)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_build_id(g, "/generated/app", "0123456789abcdef");
    start_app(g);
    app_sample(g, .ip = APP);
    app_mmap(g, .start = APP, .length = APP_SIZE, .path = "/generated/app",
             .build_id = "fedcba98765432100000");
    app_sample(g, .ip = APP);
    close_and_import(g);
    assert_sql("SELECT build_id FROM samples ORDER BY time", "0123456789abcdef\nfedcba98765432100000");
}

/* Forks, execs, renames and overlapping maps at random, among eight pids. */
static void write_history(uint64_t seed)
{
    struct random random = {seed};
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    for (int32_t pid = 1; pid <= 8; pid++)
        gen_comm(g, .pid = pid, .name = "first");
    for (int step = 0; step < 2000; step++) {
        uint32_t action = random_below(&random, 100);
        int32_t pid = (int32_t)random_between(&random, 2, 8);
        uint64_t address = APP + 0x1000 * (uint64_t)random_below(&random, 32);
        uint64_t length = 0x1000 * (uint64_t)random_between(&random, 1, 8);
        if (action < 4) {
            gen_exit(g, .pid = pid);
            gen_fork(g, .pid = pid, .parent = pid - 1);
        } else if (action < 8) {
            gen_comm(g, .pid = pid, .name = formatted("name%d", step));
        } else if (action < 35) {
            gen_mmap(g, .pid = pid, .start = address, .length = length, .offset = 0x1000 * (uint64_t)action,
                     .path = formatted("/generated/%d", step));
        } else {
            gen_sample(g, .pid = pid, .ip = address + action);
        }
    }
    close_and_import(g);
}

TEST_EACH(perf_places_the_samples_of_a_random_history_alike, 4)
{
    need_program("perf");
    write_history((uint64_t)_i);
    assert_text(formatted("%s\n", sql("SELECT printf('%%s %%d %%x (%%s)', comm, pid, ip, ifnull(dso, "
                                      "'[unknown]')) FROM samples ORDER BY time")),
                must(shell("perf script -F comm,pid,ip,dso | awk '{ $1 = $1; print }'")));
}

TEST_EACH(the_mappings_view_explains_every_sample_of_a_random_history, 3)
{
    write_history(100 + (uint64_t)_i);
    assert_sql("SELECT count(dso) > 500 FROM samples", "1");
    assert_text(
        sql("WITH m AS MATERIALIZED (SELECT * FROM mappings) "
            "SELECT time, m.dso, ip - start_addr + file_offset FROM samples s LEFT JOIN m "
            "ON m.process_id = s.process_id AND ip >= start_addr AND ip < end_addr AND time >= start_time "
            "AND (time < end_time OR end_time IS NULL) ORDER BY time"),
        sql("SELECT time, dso, dso_offset FROM samples ORDER BY time"));
}
