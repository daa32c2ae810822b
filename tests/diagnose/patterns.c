#include "patients.h"

static const struct {
    const char *function, *expected;
} loops[] = {{"chase", "chasing|NULL"},      {"stream", "sequential|8"},      {"column", "strided|8008"},
             {"backwards", "sequential|-8"}, {"hashed", "scattered|NULL"},    {"polled", "fixed|NULL"},
             {"interest", "strided|256"},    {"even_column", "strided|8192"}, {"once", "NULL|NULL"}};

TEST_EACH(each_loop_has_the_pattern_of_its_source, 2)
{
    compile_walks(_i ? "clang" : "gcc");
    struct gen *g = start_recording("perf.data", NULL);
    for (size_t i = 0; i < LENGTH(loops); i++)
        gen_sample(g, .pid = PID, .ip = first_access_of(loops[i].function), .exact = true, .addr = HEAP,
                   .latency = 50, .data_src = pebs_source(.from = FROM_L2));
    gen_close(g);
    import("-q");
    for (size_t i = 0; i < LENGTH(loops); i++)
        assert_text(
            sql("SELECT access_pattern, access_step FROM mem_samples WHERE symbol = '%s'", loops[i].function),
            loops[i].expected);
    assert_same_rows(report("symbol, access_pattern, access_step", "mem --by symbol,pattern,step"),
                     sql("SELECT symbol, access_pattern, access_step FROM mem_samples"));
}

TEST(a_loops_offset_is_where_its_jump_goes_back_to)
{
    compile_walks("gcc");
    import_patient("perf.data", (struct patient){"hashed", MIB, 8, .loads = 1});
    const char *target = must(
        shell("objdump -d --no-show-raw-insn --disassemble=hashed app | awk '$2 == \"jne\" { print $3 }'"));
    assert_text(sql("SELECT printf('%%x', loop_offset + dso_addr - dso_offset) || char(10) FROM mem_samples"),
                target);
}

TEST(the_fields_that_a_loop_uses_come_from_its_instructions)
{
    compile_walks("gcc");
    import_patient("perf.data", (struct patient){"interest", MIB, 256, .loads = 100});
    assert_text(report("symbol, members, used_bytes, used_lines, samples", "layout account --loops"),
                "interest|balance, rate|16|2|100");
}

TEST(the_time_of_a_pause_goes_to_the_load_of_its_spin)
{
    compile_walks("gcc");
    const char *pause = must(shell("objdump -d --disassemble=spin app | awk '/pause/ { print $1 }'"));
    struct gen *g = gen_open("perf.data", .cache_line_size = 64);
    gen_event(g, EVENT_CPU_CLOCK);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + strtoull(pause, NULL, 16) + 2);
    gen_close(g);
    import("-q");
    assert_sql("SELECT op, access_pattern FROM inferred_accesses", "load|spinning");
}
