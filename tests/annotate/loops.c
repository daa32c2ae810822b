/* Branch stacks of a known path through nested loops. */
#include "code/probes.h"

enum { SAMPLES = 5, ONLY_CONDITIONAL = 1 << 10 };

static const char nest[] = "__asm__(\".globl nest; .type nest, @function\\n\"\n"
                           "\"nest: nop\\n\"\n"
                           "\"outer: nop\\n\"\n"
                           "\"inner: nop\\n\"\n"
                           "\"inner_end: jne inner\\n\"\n"
                           "\"outer_end: jne outer\\n\"\n"
                           "\"skip: je leave\\n\"\n"
                           "\"recurse: call nest\\n\"\n"
                           "\"leave: ret\\n\"\n"
                           "\".size nest, . - nest\");";

/* Offsets in `nest`. */
enum { OUTER = 1, INNER = 2, INNER_END = 3, OUTER_END = 5, SKIP = 7, RECURSE = 9, LEAVE = 14 };

static void import_nest(uint64_t branch_type)
{
    compile_text(nest);
    must(shell("strip -N outer -N inner -N inner_end -N outer_end -N skip -N recurse -N leave app"));
    uint64_t at = APP_BIAS + address_of("app", "nest");
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_SKYLAKE);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = branch_type);
    map_code(g, "app", APP_BIAS);
    struct gen_branch again = {at + INNER_END, at + INNER, .predicted = true, .cycles = 2};
    for (int i = 0; i < SAMPLES; i++)
        gen_sample(g, .pid = PID, .ip = at + LEAVE,
                   .branches = BRANCHES({at + SKIP, at + LEAVE, .predicted = true, .cycles = 7}, again,
                                        {at + OUTER_END, at + OUTER, .mispredicted = true, .cycles = 20},
                                        again, again, {at + RECURSE, at, .predicted = true, .cycles = 1}));
    gen_close(g);
    import("-q");
}

TEST(each_instruction_has_its_runs_and_each_branch_its_counts)
{
    import_nest(BRANCH_ANY);
    assert_text(report("runs, taken, mispredicted_count, mean_cycles, jump_target", "annotate nest"),
                "5|0|NULL|NULL|1\n"
                "10|0|NULL|NULL|1\n"
                "25|0|NULL|NULL|1\n"
                "25|15|0|2.0|0\n"
                "10|5|5|20.0|0\n"
                "5|5|0|7.0|0\n"
                "0|5|0|1.0|0\n"
                "0|0|NULL|NULL|1");
}

TEST(runs_are_unknown_unless_all_branches_were_recorded)
{
    import_nest(ONLY_CONDITIONAL);
    assert_text(report("max(runs), sum(taken)", "annotate nest"), "NULL|30");
}

TEST(a_loop_holds_those_within_it_and_a_recursion_is_none)
{
    import_nest(BRANCH_ANY);
    assert_text(
        report("symbol, end_offset - start_offset, iterations, cycles_sum, mean_cycles, mispredicted_count",
               "branches --by loop"),
        "nest|4|5|130|26.0|5\nnest|1|15|30|2.0|0");
    assert_lacks(notes("branches --by loop"), "not stored");
}

TEST(loops_without_code_are_told_to_be_guessed)
{
    import_nest(BRANCH_ANY);
    must(run("rm", "app", "perf.db"));
    import("-q");
    assert_contains(notes("branches --by loop"), "not stored");
    assert_text(report("count(*)", "branches --by loop"), "3");
}

TEST(a_range_that_cannot_have_run_is_left_out_and_told)
{
    compile_text("__asm__(\".type before, @function; before: ret; .size before, 1\\n\"\n"
                 "\".type two, @function; two: nop; ret; nop; ret; .size two, 4\");");
    uint64_t at = APP_BIAS + address_of("app", "two");
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_SKYLAKE);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = BRANCH_ANY);
    map_code(g, "app", APP_BIAS);
    const uint64_t ranges[][2] = {{at, at + 1}, {at, at + 3}, {at - 1, at + 1}};
    for (size_t i = 0; i < LENGTH(ranges); i++)
        gen_sample(g, .pid = PID, .ip = at,
                   .branches =
                       BRANCHES({.from = ranges[i][1], .to = at}, {.from = at + 3, .to = ranges[i][0]}));
    gen_close(g);
    import("-q");
    assert_text(report("runs", "annotate two"), "1\n1\n0\n0");
    assert_contains(notes("annotate two"), "leaves out 2 ranges");
}
