/* The IBS views, and mem_samples from raw registers. */
#include "app.h"

#define RAW_FIELDS (BASIC_FIELDS | SAMPLE_RAW)
#define add_op(g, ...) app_sample(g, .ip = APP, .raw = ibs_op_raw(__VA_ARGS__))
#define add_fetch(g, ...) app_sample(g, .ip = APP, .raw = ibs_fetch_raw(__VA_ARGS__))
#define assert_rows(columns, view, expected)                                                                 \
    assert_sql("SELECT " columns " FROM " view " ORDER BY time", expected)

TEST(raw_registers_fill_both_views)
{
    struct gen *g = record_app(CPUID_ZEN4, EVENT_IBS_OP, .fields = RAW_FIELDS);
    add_op(g, .load = true, .size = 16, .addr = 1000, .phys_addr = 5000, .dc_miss = true, .l2_miss = true,
           .source = 3, .remote = true, .miss_latency = 476, .tag_to_ret = 500, .comp_to_ret = 4,
           .open_requests = 7, .l1_tlb_miss = true, .l2_tlb_miss = true, .refill_latency = 90, .locked = true,
           .misaligned = true);
    close_and_import(g);
    assert_rows("op, level, remote, snoop, tlb, locked, latency, instr_latency, addr, phys_addr, access_size",
                "mem_samples", "load|RAM|1|NULL|miss|1|476|500|1000|5000|16");
    assert_rows("tag_to_ret, comp_to_ret, is_load, is_store, dc_miss, l2_miss, dc_miss_latency, "
                "open_mem_reqs, no_mab_alloc",
                "ibs_op_samples", "500|4|1|0|1|1|476|7|0");
    assert_rows("l1_tlb_miss, l2_tlb_miss, tlb_refill_latency, misaligned, locked, uncacheable, source_code, "
                "remote_node",
                "ibs_op_samples", "1|1|90|1|1|0|3|1");
}

TEST(stale_values_behind_a_clear_valid_bit_are_null)
{
    struct gen *g = record_app(CPUID_ZEN4, EVENT_IBS_OP, .fields = RAW_FIELDS);
    struct gen_raw raw = ibs_op_raw(.taken = true, .mispredicted = true, .is_return = true,
                                    .branch_target = 5, .dc_miss = true, .l2_miss = true, .miss_latency = 9,
                                    .source = 3, .locked = true, .size = 8, .addr = 64, .phys_addr = 64);
    app_sample(g, .raw = raw);
    raw = ibs_op_raw(.load = true, .l1_tlb_miss = true, .refill_latency = 9, .l2_miss = false,
                     .miss_latency = 9, .source = 3);
    raw.words[5] = raw.words[6] = 64;
    app_sample(g, .raw = raw);
    close_and_import(g);
    assert_rows(
        "coalesce(branch_taken, branch_mispredicted, is_return, branch_target_ip, dc_miss_latency, "
        "open_mem_reqs, source_code, "
        "remote_node, l1_tlb_miss, tlb_refill_latency, addr, phys_addr, access_size), dc_miss, locked",
        "ibs_op_samples", "NULL|NULL|NULL\nNULL|0|0");
    assert_rows("level, latency, addr, tlb", "mem_samples", "L1|NULL|NULL|NULL");
}

TEST(a_retired_branch_has_its_outcome_and_target)
{
    struct gen *g = record_app(CPUID_ZEN4, EVENT_IBS_OP, .fields = RAW_FIELDS);
    add_op(g, .branch = true, .taken = true, .is_return = true, .branch_target = 99, .microcode = true);
    add_op(g, .branch = true, .mispredicted = true, .branch_target = 99, .rip_invalid = true, .caps = 0x1f);
    close_and_import(g);
    assert_rows(
        "is_branch, branch_taken, branch_mispredicted, is_return, branch_target_ip, microcode, rip_invalid",
        "ibs_op_samples", "1|1|0|1|99|1|0\n1|0|1|0|NULL|0|1");
    assert_sql("SELECT count(*) FROM mem_samples", "0");
}

TEST(latency_and_source_hold_only_for_cached_loads_that_missed)
{
    struct gen *g = record_app(CPUID_ZEN4, EVENT_IBS_OP, .fields = RAW_FIELDS);
    add_op(g, .store = true, .dc_miss = true, .l2_miss = true, .miss_latency = 9, .source = 3);
    add_op(g, .load = true, .dc_miss = true, .l2_miss = true, .miss_latency = 9, .source = 3,
           .uncacheable = true);
    add_op(g, .load = true, .dc_miss = true, .miss_latency = 9, .source = 3);
    close_and_import(g);
    assert_rows("dc_miss, dc_miss_latency, source_code", "ibs_op_samples",
                "1|NULL|NULL\nNULL|NULL|NULL\n1|9|NULL");
    assert_rows("op, level, latency", "mem_samples", "store|NULL|NULL\nload|UNCACHED|NULL\nload|L2|9");
}

TEST(what_the_kernel_filled_in_stands)
{
    struct gen *g = record_app(CPUID_ZEN4, EVENT_IBS_OP, .fields = MEMORY_FIELDS | SAMPLE_RAW);
    struct gen_raw raw = ibs_op_raw(.load = true, .dc_miss = true, .miss_latency = 9, .addr = 64);
    app_sample(g, .raw = raw, .addr = 128, .latency = 11, .data_src = pebs_source(.from = FROM_L3));
    app_sample(g, .raw = raw, .data_src = 0x05080021); /* a kernel before 6.1 */
    close_and_import(g);
    assert_rows("level, latency, addr", "mem_samples", "L3|11|128\nL2|9|64");
}

TEST_EACH(erratum_1293_hides_the_l2_bit_and_the_source_on_zen_3, 2)
{
    struct gen *g = record_app(_i ? CPUID_ZEN3 : CPUID_ZEN2, EVENT_IBS_OP, .fields = RAW_FIELDS);
    add_op(g, .caps = IBS_CAPS_ZEN3, .load = true, .dc_miss = true, .l2_miss = true, .source = 3,
           .open_requests = 2, .no_mab = true);
    add_op(g, .caps = IBS_CAPS_ZEN3, .load = true, .dc_miss = true, .open_requests = 2, .sw_prefetch = true);
    add_op(g, .caps = IBS_CAPS_ZEN3, .load = true, .dc_miss = true, .l2_miss = true, .source = 2);
    close_and_import(g);
    assert_rows("l2_miss, open_mem_reqs, source_code", "ibs_op_samples",
                _i ? "NULL|NULL|NULL\nNULL|NULL|NULL\n1|0|2" : "1|2|3\n0|2|NULL\n1|0|2");
    assert_rows("level, snoop", "mem_samples",
                _i ? "LFB|NULL\nNULL|NULL\nCACHE|NULL" : "RAM|NULL\nL2|NULL\nCACHE|hitm");
}

static const struct {
    const char *cpuid;
    uint32_t caps;
    const char *row;
} fetches[] = {
    {CPUID_ZEN2, IBS_CAPS_ZEN2, "1|NULL|NULL|2097152|7"},
    {CPUID_ZEN3, IBS_CAPS_ZEN3, "NULL|NULL|NULL|16384|7"},
    {CPUID_ZEN4, IBS_CAPS_ZEN4, "1|1|0|2097152|7"},
    {"AuthenticAMD,16,4,2", 0x1f, "1|NULL|NULL|2097152|NULL"},
};

TEST_EACH(a_fetch_is_read_by_its_generation, LENGTH(fetches))
{
    struct gen *g = record_app(fetches[_i].cpuid, EVENT_IBS_FETCH, .fields = RAW_FIELDS);
    add_fetch(g, .caps = fetches[_i].caps, .addr = 64, .phys_addr = 128, .latency = 30, .completed = true,
              .ic_miss = true, .l2_miss = true, .l3_miss = true, .l1_tlb_miss = true, .page_size_code = 1,
              .refill_latency = 7);
    add_fetch(g, .caps = fetches[_i].caps, .addr = 64, .l2_miss = true, .page_size_code = 1);
    close_and_import(g);
    assert_sql("SELECT ic_miss, l3_miss, op_cache_miss, page_size, itlb_refill_latency FROM "
               "ibs_fetch_samples WHERE completed",
               fetches[_i].row);
    assert_rows(
        "fetch_latency, completed, l2_miss, l1_tlb_miss, l2_tlb_miss, addr, phys_addr, page_size IS NULL",
        "ibs_fetch_samples", "30|1|1|1|0|64|128|0\nNULL|0|NULL|0|0|64|NULL|1");
}

TEST(a_short_or_invalid_payload_is_counted_and_its_sample_kept)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ZEN4);
    gen_event(g, EVENT_IBS_OP, .fields = RAW_FIELDS);
    gen_event(g, EVENT_IBS_FETCH, .fields = RAW_FIELDS);
    for (uint32_t event = 0; event < 2; event++) {
        app_sample(g, .event = event, .raw = {IBS_CAPS_ZEN4, 2, {UINT64_MAX, UINT64_MAX}});
        app_sample(g, .event = event, .raw = {IBS_CAPS_ZEN4, 8, {0, 1, 1, 1, 1, 1, 1, 1}});
    }
    close_and_import(g);
    assert_sql("SELECT count(*) FROM samples; SELECT 1 FROM ibs_op_samples; SELECT 1 FROM ibs_fetch_samples; "
               "SELECT 1 FROM mem_samples",
               "4");
    assert_diagnosed("ibs_payload_short", "2");
    assert_diagnosed("ibs_payload_invalid", "2");
}

TEST(precise_cycles_on_amd_are_ibs)
{
    struct gen *g =
        record_app(CPUID_ZEN4, EVENT_CYCLES, .precise_ip = 2, .fields = RAW_FIELDS | SAMPLE_CALLCHAIN);
    app_sample(g, .ip = 1, .exact = true, .chain = LIST(CONTEXT_USER, 2),
               .raw = ibs_op_raw(.tag_to_ret = 12));
    close_and_import(g);
    assert_sql("SELECT mechanism, period_unit, tag_to_ret, interrupt_ip FROM events, ibs_op_samples",
               "ibs_op|cycles|12|2");
}

TEST_EACH(the_latency_filter_of_zen_5_is_read_from_the_control_register, 2)
{
    struct gen *g =
        record_app(_i ? CPUID_ZEN5 : CPUID_ZEN4, EVENT_IBS_OP, .config = 1 << 16, .fields = RAW_FIELDS);
    add_op(g, .caps = _i ? IBS_CAPS_ZEN5 : IBS_CAPS_ZEN4, .ldlat = 2048);
    close_and_import(g);
    assert_sql("SELECT ldlat, l3_miss_only FROM events", _i ? "2048|1" : "NULL|1");
}

/* A header that is missing, as after a crash, takes the PMU's name with it. */
TEST(an_event_of_an_unnamed_pmu_is_not_taken_for_ibs)
{
    struct gen *g = record_app_with(&(struct gen_options){.cpuid = CPUID_ZEN4, .pmus = "cpu=4 amd_l3=11"},
                                    &(struct gen_event){EVENT_IBS_OP, .fields = RAW_FIELDS});
    add_op(g, .load = true);
    close_and_import(g);
    assert_sql("SELECT pmu, mechanism, (SELECT count(*) FROM ibs_op_samples) FROM events", "amd_l3|other|0");
}

/* Our column, and the name under which `perf report -D` prints that field. */
static const char *const dumped_fields[][2] = {
    {"tag_to_ret", "TagToRetCtr"},
    {"comp_to_ret", "CompToRetCtr"},
    {"is_branch", "BrnRet"},
    {"branch_taken", "OpBrnTaken"},
    {"branch_mispredicted", "OpBrnMisp"},
    {"is_return", "OpReturn"},
    {"rip_invalid", "RipInvalid"},
    {"microcode", "Microcode"},
    {"is_load", "LdOp"},
    {"is_store", "StOp"},
    {"sw_prefetch", "SwPf"},
    {"access_size", "OpMemWidth"},
    {"dc_miss", "DcMiss"},
    {"l2_miss", "L2Miss"},
    {"dc_miss_latency", "DcMissLat"},
    {"open_mem_reqs", "OpDcMissOpenMemReqs"},
    {"no_mab_alloc", "DcMissNoMabAlloc"},
    {"l1_tlb_miss", "DcL1TlbMiss"},
    {"l2_tlb_miss", "DcL2TlbMiss"},
    {"tlb_refill_latency", "TlbRefillLat"},
    {"misaligned", "DcMisAcc"},
    {"locked", "DcLockedOp"},
    {"uncacheable", "DcUcMemAcc"},
    {"write_combining", "DcWcMemAcc"},
    {"source_code", "DataSrc"},
    {"remote_node", "RmtNode"},
};

static void import_random_ops(const char *cpuid, bool zen4)
{
    struct random random = {strlen(cpuid) + zen4};
    struct gen *g = record_app_with(
        &(struct gen_options){.cpuid = cpuid, .pmu_caps = zen4 ? "ibs_op:zen4_ibs_extensions=1" : NULL},
        &(struct gen_event){EVENT_IBS_OP, .fields = RAW_FIELDS});
    for (uint64_t time = 1; time <= 1000; time++) {
        struct gen_raw raw = ibs_op_raw(.caps = zen4 ? IBS_CAPS_ZEN4 : IBS_CAPS_ZEN2);
        for (size_t i = 1; i < raw.count; i++)
            raw.words[i] = random_next(&random);
        /* perf prints no source for a reserved code. */
        static const uint8_t codes[2][4] = {{2, 3, 4, 7}, {1, 2, 5, 0x40}};
        raw.words[3] = (raw.words[3] & 0x30) | codes[zen4][time % 4];
        app_sample(g, .time = 100 + time, .raw = raw);
    }
    close_and_import(g);
}

TEST_EACH(each_valid_field_of_random_registers_is_what_perf_prints, 3)
{
    need_program("perf");
    import_random_ops((const char *[]){CPUID_ZEN2, CPUID_ZEN3, CPUID_ZEN4}[_i], _i == 2);
    /* Each line is "sample field value". */
    must(shell("perf report -D | awk '/^ibs_op_ctl/ { n++ } /^ibs_op_data/ { for (i = 3; i < NF; i++) "
               "if ($(i + 1) ~ /^[0-9]/) print n, $i, $(i + 1) + 0 }' | sort -u > theirs"));
    AUTO_TEXT ours = {0};
    for (size_t i = 0; i < LENGTH(dumped_fields); i++) {
        const char *rows =
            sql("SELECT printf('%%d %2$s %%d', time - 100, %1$s) FROM ibs_op_samples WHERE %1$s IS NOT NULL",
                dumped_fields[i][0], dumped_fields[i][1]);
        ck_assert_msg(count_of(rows, "\n") > 5, "%s is hardly ever valid", dumped_fields[i][0]);
        text_format(&ours, "%s\n", rows);
    }
    write_text("ours", text_string(&ours));
    assert_text(must(shell("sort ours | comm -23 - theirs")), "");
}
