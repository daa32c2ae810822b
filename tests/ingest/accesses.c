/* The mem_samples view, from what the kernel fills in. */
#include "app.h"

TEST(a_load_has_its_latencies_addresses_and_node)
{
    uint64_t fields = BASIC_FIELDS | SAMPLE_ADDR | SAMPLE_DATA_SRC | SAMPLE_WEIGHT_STRUCT | SAMPLE_PHYS_ADDR |
                      SAMPLE_DATA_PAGE_SIZE;
    struct gen *g = record_app_with(&(struct gen_options){.cpus = 8, .nodes = 2, .cache_line_size = 64},
                                    &(struct gen_event){EVENT_MEM_LOADS, .config1 = 64, .fields = fields});
    app_sample(g, .cpu = 4, .addr = 1000, .phys_addr = 5000, .page_size = 2 << 20, .latency = 70000,
               .instr_latency = 65535, .retire_latency = 65534,
               .data_src = pebs_source(.from = FROM_REMOTE_HITM, .locked = true, .tlb_miss = true));
    close_and_import(g);
    assert_sql("SELECT addr, phys_addr, page_size, cache_line, line_offset, cpu_node, latency, "
               "instr_latency, retire_latency FROM mem_samples",
               "1000|5000|2097152|960|40|1|70000|65535|65534");
    assert_sql("SELECT op, level, missed_level, remote, region, snoop, tlb, locked, blocked_by_data FROM "
               "mem_samples",
               "load|CACHE|NULL|1|NULL|hitm|miss|1|NULL");
    assert_sql("SELECT mechanism, period_unit, precise_ip, ldlat, l3_miss_only, branch_mode FROM events",
               "pebs|loads|2|64|NULL|NULL");
}

TEST(what_was_not_measured_is_null)
{
    struct gen *g =
        record_app(NULL, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_PHYS_ADDR | SAMPLE_DATA_PAGE_SIZE);
    app_sample(g, .addr = 64, .data_src = pebs_source(.store = true, .from = FROM_L2));
    app_sample(g, .data_src = pebs_source(.from = FROM_L1));
    app_sample(g, .data_src = 0x1e05080021); /* all "not available": no access at all */
    close_and_import(g);
    assert_sql("SELECT op, level, missed_level, remote, addr, cache_line, coalesce(latency, instr_latency, "
               "retire_latency, phys_addr, page_size) "
               "FROM mem_samples ORDER BY time; SELECT count(*) FROM samples",
               "store|NULL|L1|NULL|64|64|NULL\nload|L1|NULL|0|NULL|NULL|NULL\n3");
    assert_diagnosed("empty_load", "1");
}

static const struct {
    const char *arch;
    uint32_t recorded;
    const char *line, *guessed;
} line_sizes[] = {{"x86_64", 128, "ffffffff81000180|71", "0"},
                  {"x86_64", 0, "ffffffff810001c0|7", "1"},
                  {"ppc64le", 0, "ffffffff81000180|71", "1"},
                  {"s390x", 0, "ffffffff81000100|199", "1"}};

TEST_EACH(the_line_size_is_that_of_the_recorded_machine, LENGTH(line_sizes))
{
    struct gen *g = record_app_with(
        &(struct gen_options){.arch = line_sizes[_i].arch, .cache_line_size = line_sizes[_i].recorded},
        &(struct gen_event){EVENT_CYCLES, .fields = MEMORY_FIELDS});
    app_sample(g, .addr = KERNEL_BASE + 0x1c7);
    close_and_import(g);
    assert_sql("SELECT printf('%x', cache_line), line_offset FROM mem_samples", line_sizes[_i].line);
    assert_diagnosed("cache_line_size_guessed", line_sizes[_i].guessed);
}

TEST(data_is_placed_in_the_mapping_of_its_time)
{
    static const char *const paths[] = {"[heap]",     "[stack]", "[stack:8]", "//anon", "/dev/zero (deleted)",
                                        "/data/table"};
    struct gen *g = record_app(NULL, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    app_sample(g, .addr = 0x900000);
    for (size_t i = 0; i < LENGTH(paths); i++) {
        app_mmap(g, .start = 0x900000, .length = 0x1000, .path = paths[i], .data = true);
        app_sample(g, .addr = 0x900000);
    }
    app_sample(g, .addr = KERNEL_BASE);
    close_and_import(g);
    assert_sql("SELECT data_mapping FROM mem_samples ORDER BY time",
               "NULL\n[heap]\n[stack]\n[stack]\n[anon]\n[anon]\n/data/table\n[kernel.kallsyms]");
}

/* Every field that perfdb steps over lies before one that it reads. */
TEST_EACH(any_combination_of_fields_is_read_alike_by_perf, 2)
{
    need_program("perf");
    static const char stack[20] = "not a real stack";
    struct random random = {(uint64_t)_i};
    struct gen *g = gen_open("perf.data");
    for (uint32_t event = 0; event < 60; event++) {
        uint64_t fields = (random_next(&random) & SAMPLE_KNOWN_FIELDS) | MEMORY_FIELDS | SAMPLE_PHYS_ADDR |
                          SAMPLE_IDENTIFIER;
        fields &= ~(uint64_t)(SAMPLE_READ | (fields & SAMPLE_WEIGHT_STRUCT ? SAMPLE_WEIGHT : 0));
        gen_event(g, EVENT_CYCLES, .fields = fields, .user_registers = 7, .interrupt_registers = 0x35,
                  .stack_size = 32, .branch_type = BRANCH_ANY | (event % 2 ? BRANCH_HW_INDEX : 0));
    }
    for (uint32_t i = 0; i < 120; i++)
        app_sample(g, .event = i / 2, .ip = APP + i, .addr = 1000 + i, .latency = 1 + i,
                   .phys_addr = 5000 + i, .chain = LIST(CONTEXT_USER, APP + i), .raw = {.count = i % 3},
                   .branches = BRANCHES({.from = 1, .to = 2}),
                   .registers = {(const uint64_t[]){1, 2, 3}, i % 2 * 3}, .stack = i % 2 ? stack : NULL,
                   .stack_used = sizeof stack);
    close_and_import(g);
    assert_sql("SELECT count(*) FROM mem_samples WHERE latency = addr - 999 AND phys_addr = addr + 4000",
               "120");
    assert_text(
        formatted(
            "%s\n",
            sql("SELECT printf('%%x %%d %%x', addr, latency, phys_addr) FROM mem_samples ORDER BY time")),
        must(shell("perf script -G -F addr,weight,phys_addr | awk '{ $1 = $1; print }'")));
}
