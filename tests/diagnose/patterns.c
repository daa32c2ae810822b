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

/* Each has a loop over `level`, and uses `history` in the same function. The second has a cold part. */
static const char *const sweeps[] = {
    "for (long round = 0; round < n; round++) { all[round].history[round % 9] = sum;\n"
    "for (long i = 0; i < n; i++) sum += all[i].level; }",
    "all->history[2] = 1; do sum++; while ((all = (struct tank *)all->level));\n"
    "if (sum == n) fail();"};

TEST_EACH(a_loop_uses_only_its_own_fields_whatever_lies_around_it, LENGTH(sweeps))
{
    write_text("app.c",
               formatted("struct tank { long level, history[30]; };\nvoid abort(void);\n"
                         "__attribute__((cold, noinline)) void fail(void) { abort(); }\n"
                         "long probe_sweep(struct tank *all, long n) { long sum = 0;\n%s return sum; }\n"
                         "int main(void) {}\n",
                         sweeps[_i]));
    compile("gcc -O2", "app.c");
    sample_probes(true, NULL);
    import("-q");
    assert_text(report("members", "layout tank --loops --is data_field=tank.level"), "level");
}

TEST_EACH(a_column_of_rows_behind_pointers_is_strided_and_a_gather_is_not, 2)
{
    write_text("app.c",
               "long probe_column(int **rows, long n, long x) { long sum = 0;\n"
               "for (long y = 0; y < n; y++) sum ^= rows[y][x]; return sum; }\n"
               "long probe_gather(char *bytes, long n, long *at) { long sum = 0;\n"
               "for (long i = 0; i < n; i++) sum ^= bytes[at[i]]; return sum; }\nint main(void) {}\n");
    compile(formatted("%s -O2 -fno-unroll-loops -fno-tree-vectorize", _i ? "clang" : "gcc"), "app.c");
    sample_probes(true, NULL);
    import("-q");
    const char *rows = "probe_column|strided|NULL\nprobe_gather|scattered|NULL";
    assert_sql(
        "SELECT symbol, access_pattern, access_step FROM mem_samples WHERE access_pattern != 'sequential'",
        rows);
    assert_same_rows(report_select("symbol, access_pattern, access_step",
                                   "WHERE access_pattern != 'sequential'", "mem --by symbol,pattern,step"),
                     rows);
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
