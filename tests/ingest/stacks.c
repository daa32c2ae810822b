/* Call chains, the precise leaf, deferred chains, and LBR call stacks. */
#include "app.h"

#define K KERNEL_BASE
#define CHAIN_FIELDS (BASIC_FIELDS | SAMPLE_CALLCHAIN)
#define assert_truncated(expected)                                                                           \
    assert_sql("SELECT group_concat(truncated) FROM (SELECT truncated FROM samples JOIN stacks USING "       \
               "(stack_id) ORDER BY time)",                                                                  \
               expected)

enum { LBR_DEPTH = 16 };

TEST(the_precise_ip_is_the_leaf_and_the_interrupt_is_kept)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .precise_ip = 2, .fields = CHAIN_FIELDS);
    app_sample(g, .ip = 0x10, .exact = true, .chain = LIST(CONTEXT_USER, 0x11, 0x20));
    app_sample(g, .ip = 0x10, .exact = true,
               .chain = LIST(CONTEXT_KERNEL, K, K + 1, CONTEXT_USER, 0x11, 0x20));
    app_sample(g, .ip = K + 5, .exact = true, .chain = LIST(CONTEXT_USER, 0x11, 0x20));
    app_sample(g, .ip = K + 5, .chain = LIST(CONTEXT_KERNEL, K, K + 1, CONTEXT_USER, 0x11));
    app_sample(g, .ip = 0x10, .chain = LIST(CONTEXT_KERNEL, K));
    app_sample(g, .ip = 0x10);
    close_and_import(g);
    assert_stacks("10 20\n10 20\nffffffff81000005 11 20\nffffffff81000005 ffffffff81000001 11\n10\n10");
    assert_text(stacks_as("origin"), "sample callchain\nsample callchain\nsample callchain callchain\n"
                                     "sample callchain callchain\nsample\nsample");
    assert_sql("SELECT exact_ip, interrupt_ip & 0xffffffff FROM samples ORDER BY time",
               "1|17\n1|2164260864\n1|17\n0|2164260864\n0|2164260864\n0|NULL");
}

TEST(an_event_that_is_not_precise_has_no_interrupt_ip)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = CHAIN_FIELDS);
    app_sample(g, .ip = APP, .period = 77, .chain = LIST(CONTEXT_USER, APP, APP + 9));
    close_and_import(g);
    assert_sql("SELECT interrupt_ip FROM samples", "NULL");
    assert_sql("SELECT depth, period, dso, dso_offset, inlined FROM sample_frames",
               "0|77|/generated/app|0|0\n1|77|/generated/app|9|0");
}

TEST(a_chain_as_long_as_the_limit_is_marked_truncated)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = CHAIN_FIELDS, .max_stack = 3);
    app_sample(g, .ip = 1, .chain = LIST(CONTEXT_USER, 1, 2));
    app_sample(g, .ip = 1, .chain = LIST(CONTEXT_USER, 1, 2, 3));
    close_and_import(g);
    assert_truncated("0,1");
    assert_diagnosed("stack_truncated", "1");
}

TEST_EACH(random_stacks_come_back_as_they_went_in, 3)
{
    struct random random = {(uint64_t)_i};
    AUTO_TEXT expected = {0};
    uint64_t chain[41] = {CONTEXT_USER};
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = CHAIN_FIELDS);
    for (int i = 0; i < 1000; i++) {
        size_t depth = random_between(&random, 1, 40);
        for (size_t frame = 1; frame <= depth; frame++) {
            chain[frame] = APP + depth - frame + (random_percent(&random, 5) ? 0x100 : 0); /* shared roots */
            text_format(&expected, "%s%x", frame > 1 ? " " : "", (unsigned)chain[frame]);
        }
        text_add(&expected, i < 999 ? "\n" : "");
        app_sample(g, .tid = 10 + i % 20, .ip = chain[1], .chain = {chain, depth + 1});
    }
    close_and_import(g);
    assert_stacks(text_string(&expected));
}

TEST(a_deferred_chain_joins_the_earlier_samples_of_its_thread_and_cookie)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = CHAIN_FIELDS);
    app_sample(g, .ip = K, .chain = LIST(CONTEXT_KERNEL, K, CONTEXT_USER_DEFERRED, 0xc1));
    app_sample(g, .tid = 8, .ip = K + 1, .chain = LIST(CONTEXT_KERNEL, K + 1, CONTEXT_USER_DEFERRED, 0xc1));
    app_sample(g, .ip = K + 2, .chain = LIST(CONTEXT_KERNEL, K + 2, CONTEXT_USER_DEFERRED, 0xc1));
    app_sample(g, .ip = K + 3, .chain = LIST(CONTEXT_KERNEL, K + 3, CONTEXT_USER_DEFERRED, 0xc2));
    app_sample(g, .tid = 9, .ip = 0x50, .chain = LIST(CONTEXT_USER_DEFERRED, 0xc3));
    gen_round(g);
    gen_deferred(g, PID, 8, 0xc1, LIST(0x30));
    gen_deferred(g, PID, PID, 0xc1, LIST(0x10, 0x20));
    gen_deferred(g, PID, 9, 0xc3, LIST(0x50, 0x60));
    close_and_import(g);
    assert_stacks(
        "ffffffff81000000 10 20\nffffffff81000001 30\nffffffff81000002 10 20\nffffffff81000003\n50 60");
    assert_truncated("0,0,0,1,0");
    assert_diagnosed("deferred_chain_missing", "1");
}

TEST(many_deferred_chains_are_all_joined)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = CHAIN_FIELDS);
    app_sample(g, .tid = 8, .ip = K, .chain = LIST(CONTEXT_KERNEL, K, CONTEXT_USER_DEFERRED, 1));
    for (uint64_t cookie = 2; cookie <= 70000; cookie++) {
        app_sample(g, .ip = K, .chain = LIST(CONTEXT_KERNEL, K, CONTEXT_USER_DEFERRED, cookie));
        gen_deferred(g, PID, PID, cookie, LIST(APP));
    }
    gen_deferred(g, PID, 8, 1, LIST(APP));
    close_and_import(g);
    assert_sql("SELECT count(*), count(DISTINCT stack_id) FROM samples; SELECT count(*) FROM stack_frames",
               "70000|1\n2");
}

static struct gen *record_lbr_stacks(void)
{
    return record_app_with(&(struct gen_options){.cpu_caps = "branches=16"},
                           &(struct gen_event){EVENT_CYCLES, .fields = CHAIN_FIELDS | SAMPLE_BRANCH_STACK,
                                               .branch_type = 1 | BRANCH_CALL_STACK | BRANCH_HW_INDEX});
}

TEST(an_lbr_call_stack_is_a_stack_and_never_branches)
{
    struct gen *g = record_lbr_stacks();
    struct gen_branches calls = BRANCHES({.from = 0x20, .to = 0x8}, {.from = 0x30, .to = 0x18});
    app_sample(g, .ip = 0x10, .chain = LIST(CONTEXT_USER, 0x10, 0xbad), .branches = calls);
    app_sample(g, .ip = K, .chain = LIST(CONTEXT_KERNEL, K, K + 1, CONTEXT_USER, 0x10), .branches = calls);
    gen_sample(g, .ip = K, .chain = LIST(CONTEXT_KERNEL, K), .branches = calls); /* the idle thread */
    close_and_import(g);
    assert_stacks("10 20 30\nffffffff81000000 ffffffff81000001 10 20 30\nffffffff81000000");
    assert_text(stacks_as("origin"), "sample lbr lbr\nsample callchain callchain lbr lbr\nsample");
    assert_sql("SELECT branch_mode, (SELECT count(*) FROM branches), (SELECT count(*) FROM branch_edges) "
               "FROM events",
               "call_stack|0|0");
}

/* A ring of registers, as the hardware keeps it: a call overwrites the oldest, and a return clears the
 * newest. */
struct lbr {
    struct gen_branch registers[LBR_DEPTH];
    uint32_t top, depth;
};

static void lbr_call(struct lbr *lbr, uint64_t site)
{
    lbr->top = (lbr->top + 1) % LBR_DEPTH;
    lbr->registers[lbr->top] = (struct gen_branch){.from = site, .to = site + 0x1000, .predicted = true};
    lbr->depth++;
}

static void lbr_return(struct lbr *lbr)
{
    lbr->registers[lbr->top].from = 0;
    lbr->top = (lbr->top + LBR_DEPTH - 1) % LBR_DEPTH;
    lbr->depth--;
}

static void lbr_sample(struct gen *g, const struct lbr *lbr, int32_t tid)
{
    struct gen_branch entries[LBR_DEPTH];
    size_t count = 0;
    for (; count < LBR_DEPTH; count++) {
        entries[count] = lbr->registers[(lbr->top + LBR_DEPTH - count) % LBR_DEPTH];
        if (!entries[count].from)
            break;
    }
    app_sample(g, .tid = tid, .ip = APP, .chain = LIST(CONTEXT_USER, APP), .branches = {entries, count},
               .hw_index = lbr->top);
}

TEST_EACH(stitching_is_opt_in_and_marked, 2)
{
    struct lbr lbr = {0};
    struct gen *g = record_lbr_stacks();
    while (lbr.depth < 30) {
        lbr_call(&lbr, APP + 1 + lbr.depth);
        if (lbr.depth % 10 == 0)
            lbr_sample(g, &lbr, PID);
    }
    lbr_sample(g, &lbr, 8); /* another thread has no history */
    gen_close(g);
    import(_i ? "--stitch-lbr" : "-q");
    assert_sql("SELECT sum(origin = 'lbr'), sum(origin = 'lbr_stitched'), min(nullif(dso_offset, 0)) "
               "FROM sample_frames GROUP BY sample_id",
               _i ? "10|0|1\n16|4|1\n16|14|1\n16|0|15" : "10|0|1\n16|0|5\n16|0|15\n16|0|15");
    assert_truncated(_i ? "0,0,0,1" : "0,1,1,1");
    assert_diagnosed("stack_stitched", _i ? "2" : "0");
}

TEST_EACH(stitching_a_random_walk_gives_the_callers_that_perf_gives, 4)
{
    need_program("perf");
    struct random random = {(uint64_t)_i};
    struct lbr lbr = {0};
    struct gen *g = record_lbr_stacks();
    for (unsigned step = 1; step < 2000; step++) {
        bool deeper = lbr.depth < 2 || (lbr.depth < 100 && random_percent(&random, step / 200 % 2 ? 25 : 70));
        if (deeper)
            lbr_call(&lbr, 0x9000 + step); /* unmapped, or some versions of perf would print an offset */
        else
            lbr_return(&lbr);
        if (deeper && random_percent(&random, 30))
            lbr_sample(g, &lbr, PID);
    }
    gen_close(g);
    import("--stitch-lbr");
    assert_sql("SELECT count > 50 FROM diagnostics WHERE code = 'stack_stitched'", "1");
    /* perf's leaf is the newest call's target, and ours the sample's IP. */
    assert_text(
        formatted("%s\n", stacks_as("CASE WHEN depth THEN printf('%x', ip) END")),
        must(shell("perf script --stitch-lbr -F ip | awk -v RS= '{ $1 = \"\"; print substr($0, 2) }'")));
}

/* Few addresses and many depths, so that stacks share every kind of part. Half of them lie in no mapping. */
TEST_EACH(random_chains_read_back_whole_and_equal_ones_share_an_id, 4)
{
    static const uint64_t addresses[] = {APP + 1,    APP + 2,           3,
                                         UINT32_MAX, UINT64_C(1) << 32, UINT64_C(1) << 63};
    struct random random = {(uint64_t)_i};
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    AUTO_TEXT expected = {0};
    for (int i = 0; i < 500; i++) {
        uint64_t chain[12] = {CONTEXT_USER, APP};
        size_t count = random_between(&random, 2, LENGTH(chain));
        text_add_item(&expected, "\n", "400000");
        for (size_t at = 2; at < count; at++) {
            chain[at] = addresses[random_percent(&random, 70) ? 0 : random_below(&random, LENGTH(addresses))];
            text_format(&expected, " %llx", (unsigned long long)chain[at]);
        }
        app_sample(g, .ip = APP, .chain = {chain, count});
    }
    close_and_import(g);
    assert_stacks(text_string(&expected));
    write_text("stacks.txt", formatted("%s\n", text_string(&expected)));
    assert_sql("SELECT count(*) FROM stacks", must(shell("sort -u stacks.txt | wc -l | tr -d '\\n'")));
    assert_sql("SELECT DISTINCT origin, inlined, dso FROM stack_frames WHERE ip >> 32", "callchain|0|NULL");
}
