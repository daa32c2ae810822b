/* The same questions, put to `perf report`. */
#include "query/scenes.h"

/* Its fields, joined by "|" and without their padding. */
static const char *perf_report(const char *options, const char *filter)
{
    return must(shell("perf report -f -i first --stdio -q -t '|' -g none %s 2>/dev/null | "
                      "sed -E 's/ *\\| */|/g; s/^ +| +$//g; /^$/d' | %s",
                      options, filter));
}

TEST_EACH(top_agrees_with_perf_report, 3)
{
    need_program("perf");
    import_scene("first", SCENE_LBR, 1300 + (uint64_t)_i);
    assert_same_rows(
        report_select(
            "samples, self, comm, ifnull(replace(dso, rtrim(dso, replace(dso, '/', '')), ''), '[unknown]')",
            "WHERE samples", "top --by comm,dso"),
        perf_report("--no-branch-stack --no-children -F sample,period,comm,dso -s comm,dso", "cat"));
}

TEST(self_and_total_agree_with_perf_report_children)
{
    need_program("perf");
    struct random random = {1};
    struct gen *g = gen_open("first", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN, .frequency = true);
    start_kvstore(g, 7, LOAD_BASE);
    for (int i = 0; i < 500; i++) {
        uint64_t chain[6] = {CONTEXT_USER};
        for (size_t depth = 1; depth < LENGTH(chain); depth++)
            chain[depth] = in_function(random_below(&random, FUNCTION_COUNT));
        gen_sample(g, .pid = 7, .ip = chain[1], .period = random_between(&random, 1, 100000),
                   .chain = {chain, 2 + (size_t)i % 5});
    }
    close_and_import(g, "first");
    must(shell("install -D '%s' root" PROGRAM_PATH, data_file("kvstore.elf")));
    assert_same_rows(
        report("printf('%.2f%%|%.2f%%|[.] %s', 100 * total_share, 100 * self_share, symbol)", "top"),
        perf_report("--symfs root --children -s sym", "cut -d '|' -f 1-3"));
}

TEST(branches_agree_with_perf_report_b)
{
    need_program("perf");
    struct random random = {2};
    struct gen *g = gen_open("first", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = BRANCH_ANY);
    start_kvstore(g, 7, LOAD_BASE);
    for (size_t i = 0; i < 300; i++) {
        struct gen_branch branches[8];
        for (size_t at = 0; at < LENGTH(branches); at++) {
            uint64_t bits = random_next(&random);
            branches[at] = (struct gen_branch){.from = in_function(bits % FUNCTION_COUNT),
                                               .to = in_function((bits >> 16) % 5),
                                               .mispredicted = bits >> 62 == 0,
                                               .predicted = bits >> 62 != 0};
        }
        gen_sample(g, .pid = 7, .ip = branches[0].to, .branches = {branches, 1 + i % LENGTH(branches)});
    }
    close_and_import(g, "first");
    must(shell("install -D '%s' root" PROGRAM_PATH, data_file("kvstore.elf")));
    assert_same_rows(report("count, '[.] ' || from_symbol, '[.] ' || to_symbol", "branches --by function"),
                     perf_report("--symfs root -b -n -s symbol_from,symbol_to", "cut -d '|' -f 2-4"));
    assert_same_rows(
        report("mispredicted_count, '[.] ' || from_symbol", "branches --by from_symbol"),
        perf_report("--symfs root -b -n -s symbol_from,mispredict",
                    "awk -F '|' '$4 == \"Y\" { n[$3] += $2 } END { for (f in n) print n[f] \"|\" f }'"));
}
