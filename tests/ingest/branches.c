#include "app.h"

#define BRANCH_FIELDS (BASIC_FIELDS | SAMPLE_BRANCH_STACK)

TEST_EACH(every_flag_of_a_branch_is_kept_in_either_byte_order, 2)
{
    struct gen *g = record_app_with(
        &(struct gen_options){.big_endian = _i},
        &(struct gen_event){EVENT_CYCLES, .fields = BRANCH_FIELDS, .branch_type = BRANCH_ANY});
    app_sample(g, .ip = APP,
               .branches = BRANCHES(
                   {APP + 1, KERNEL_BASE, .mispredicted = true, .cycles = 65535, .type = 7, .privilege = 2},
                   {APP + 2, APP, .predicted = true, .in_transaction = true, .speculation = 1},
                   {0, 0, .predicted = true},
                   {0, APP, .aborted = true, .type = 15, .new_type = 1, .speculation = 3}));
    close_and_import(g);
    assert_sql("SELECT position, from_dso, to_dso, mispredicted, cycles, type, speculation, in_transaction, "
               "aborted, counters FROM branches",
               "0|/generated/app|[kernel.kallsyms]|1|65535|syscall|NULL|0|0|NULL\n"
               "1|/generated/app|/generated/app|0|NULL|NULL|wrong_path|1|0|NULL\n"
               "3|NULL|/generated/app|NULL|NULL|fault_data|correct_path|0|1|NULL");
}

TEST_EACH(the_index_and_the_counters_have_their_own_words, 4)
{
    uint64_t type = BRANCH_ANY | (_i & 1 ? BRANCH_HW_INDEX : 0) | (_i & 2 ? BRANCH_COUNTERS : 0);
    struct gen *g =
        record_app(NULL, EVENT_CYCLES, .fields = BRANCH_FIELDS | SAMPLE_WEIGHT, .branch_type = type);
    app_sample(g, .latency = 9, .hw_index = 5,
               .branches = BRANCHES({1, 2, .counters = 6}, {3, 4, .counters = UINT64_MAX}));
    close_and_import(g);
    assert_sql("SELECT from_ip, to_ip, counters FROM branches",
               _i & 2 ? "1|2|6\n3|4|-1" : "1|2|NULL\n3|4|NULL");
    assert_sql("SELECT DISTINCT hw_index FROM branches", _i & 1 ? "5" : "NULL");
    assert_sql("SELECT latency FROM mem_samples", "9");
}

TEST(a_chain_and_ordinary_branches_stay_apart)
{
    struct gen *g =
        record_app(NULL, EVENT_CYCLES, .fields = BRANCH_FIELDS | SAMPLE_CALLCHAIN, .branch_type = BRANCH_ANY);
    app_sample(g, .ip = 0x10, .chain = LIST(CONTEXT_USER, 0x10, 0x20),
               .branches = BRANCHES({.from = 1, .to = 2}));
    close_and_import(g);
    assert_stacks("10 20");
    assert_sql("SELECT branch_mode, from_ip, to_ip FROM events JOIN branches USING (event_id)",
               "branches|1|2");
}

TEST(edges_sum_up_branches_by_file_offset)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BRANCH_FIELDS, .branch_type = BRANCH_ANY);
    gen_mmap(g, .pid = 8, .start = 0x900000, .length = APP_SIZE, .path = "/generated/app");
    app_sample(g, .branches = BRANCHES({APP + 1, APP + 2, .mispredicted = true, .cycles = 10},
                                       {APP + 1, APP + 2, .predicted = true, .cycles = 5},
                                       {.from = APP + 3, .to = APP}));
    gen_sample(g, .pid = 8, .branches = BRANCHES({0x900001, 0x900002, .predicted = true, .cycles = 1}));
    close_and_import(g);
    assert_sql(
        "SELECT from_offset, to_offset, count, mispredicted_count, cycles_sum FROM branch_edges ORDER BY 1",
        "1|2|3|1|16\n3|0|1|NULL|NULL");
}

TEST(perf_reads_the_same_branches_from_the_example)
{
    need_program("perf");
    import(data_file("lbr.data"));
    const char *ours = sql("SELECT printf('0x%%x/0x%%x/%%s/-/-/%%d/%%s', from_ip, to_ip, iif(mispredicted, "
                           "'M', 'P'), cycles, upper(type)) "
                           "FROM branches JOIN samples USING (sample_id) ORDER BY time, position");
    assert_text(formatted("%s\n", ours),
                must(shell("perf script -f -F brstack -i '%s' | grep -o '0x[^ ]*' | cut -d/ -f1-7",
                           data_file("lbr.data"))));
}
