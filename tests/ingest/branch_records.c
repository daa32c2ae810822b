/* Branch stacks with more, or less, in them than the branches that ran. */
#include "app.h"

#define BRANCH_FIELDS (BASIC_FIELDS | SAMPLE_BRANCH_STACK)

enum { WRONG_PATH_CODE = 1, CORRECT_PATH_CODE = 3 };

/* The latency follows the counter words, so it shows whether they were stepped over. */
TEST_EACH(branch_counters_belong_to_the_whole_group, 2)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_SAPPHIRE_RAPIDS, .pipe = _i);
    gen_event(g, EVENT_CYCLES, .fields = BRANCH_FIELDS | SAMPLE_WEIGHT, .branch_type = BRANCH_ANY,
              .group_size = 2);
    gen_event(g, EVENT_INSTRUCTIONS, .fields = BRANCH_FIELDS, .branch_type = BRANCH_ANY | BRANCH_COUNTERS);
    uint32_t outsider =
        gen_event(g, EVENT_MEM_LOADS, .fields = BRANCH_FIELDS | SAMPLE_WEIGHT, .branch_type = BRANCH_ANY);
    start_app(g);
    struct gen_branches branches = BRANCHES({.from = APP + 8, .to = APP, .counters = 9});
    app_sample(g, .ip = APP, .branches = branches, .latency = 77);
    app_sample(g, .event = outsider, .ip = APP, .branches = branches, .latency = 88);
    close_and_import(g);
    assert_sql("SELECT latency FROM mem_samples ORDER BY time", "77\n88");
    assert_sql("SELECT counters FROM branches ORDER BY sample_id", "9\nNULL");
}

/* The code ran from 0x20 to 0x60, straight past a branch at 0x40 that was only speculated. */
static void import_wrong_path(const char *path, uint64_t text_offset)
{
    const uint64_t text = APP + text_offset;
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ZEN4);
    gen_event(g, EVENT_CYCLES, .fields = BRANCH_FIELDS, .branch_type = BRANCH_ANY);
    app_mmap(g, .start = text, .length = 0x1000, .offset = text_offset, .path = path);
    app_sample(g, .ip = text + 0x80,
               .branches =
                   BRANCHES({.from = text + 0x60, .to = text + 0x80, .speculation = CORRECT_PATH_CODE},
                            {.from = text + 0x40, .to = text + 0x50, .speculation = WRONG_PATH_CODE},
                            {.from = text + 0x10, .to = text + 0x20, .speculation = CORRECT_PATH_CODE}));
    close_and_import(g);
}

TEST(a_branch_on_the_wrong_path_is_shown_but_never_counted)
{
    import_wrong_path("/generated/app", 0);
    assert_sql("SELECT speculation FROM branches ORDER BY position",
               "correct_path\nwrong_path\ncorrect_path");
    assert_sql("SELECT sum(count) FROM branch_edges", "2");
    assert_diagnosed("wrong_path_branches", "1");
    ck_assert_uint_eq(count_of(must(perfdb("branches", "--format", "jsonl")), "\n"), 2);
    ck_assert_uint_eq(count_of(must(perfdb("branches", "--pid", "7", "--format", "jsonl")), "\n"), 2);
}

TEST(a_block_runs_past_a_branch_on_the_wrong_path)
{
    import_wrong_path("/generated/app", 0);
    const char *blocks = must(perfdb("branches", "--by", "block", "--format", "jsonl"));
    ck_assert_uint_eq(count_of(blocks, "\n"), 1);
    assert_contains(blocks, "\"start_offset\":32,\"end_offset\":96,\"count\":1,");
}

TEST(llvm_profgen_gets_no_branch_on_the_wrong_path)
{
    import_wrong_path("/generated/app", 0);
    assert_text(must(perfdb("export", "llvm-profgen", "--dso", "app")),
                "1\n20-60:1\n2\n10->20:1\n60->80:1\n");
}

TEST(bolt_gets_no_branch_on_the_wrong_path)
{
    need_program("cc");
    write_text("app.s", ".globl _start\n.type _start, %function\n_start: .zero 256\n.size _start, 256\n");
    must(shell("cc -nostdlib -static -Wl,-Ttext=0x401000,-z,max-page-size=4096 app.s -o app"));
    import_wrong_path(keep(realpath("app", NULL)), 0x1000);
    assert_text(must(shell("perfdb export bolt --dso app | sort")),
                "B 401010 401020 1 0\nB 401060 401080 1 0\nF 401020 401060 1\n");
}

/* A recursion makes the second stack's oldest call equal to the first one's call at that depth. */
TEST_EACH(architectural_lbr_has_no_index_to_stitch_by, 2)
{
    const struct gen_branch again = {.from = APP + 0x20, .to = APP};
    const struct gen_branch outer = {.from = APP + 0x90, .to = APP};
    struct gen *g =
        record_app_with(&(struct gen_options){.cpuid = CPUID_SAPPHIRE_RAPIDS, .cpu_caps = "branches=32"},
                        &(struct gen_event){EVENT_CYCLES, .fields = BRANCH_FIELDS,
                                            .branch_type = BRANCH_CALL_STACK | BRANCH_HW_INDEX});
    app_sample(g, .ip = APP, .hw_index = _i ? UINT64_MAX : 0, .branches = BRANCHES(again, again, outer));
    app_sample(g, .ip = APP, .hw_index = _i ? UINT64_MAX : 0, .branches = BRANCHES(again));
    gen_close(g);
    import("--stitch-lbr");
    assert_text(stacks_as("origin"), "sample lbr lbr lbr\nsample lbr");
}
