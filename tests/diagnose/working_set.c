#include "patients.h"

#include "query/engine/working_set.h"

enum { TRIALS = 100 };

TEST_EACH(the_bounds_hold_the_true_size_nine_times_in_ten, 6)
{
    uint64_t bytes = UINT64_C(32768) << 3 * _i;
    int held = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        struct random random = {seed};
        AUTO_VEC struct addresses addresses = {0};
        for (int i = 0; i < 2000; i++)
            vec_push(&addresses, HEAP + 8 * (uint64_t)random_below(&random, (uint32_t)(bytes / 8)));
        struct working_set set = estimate_working_set(&addresses, 64);
        ck_assert(set.low <= set.bytes && set.bytes <= set.high && set.high < 2 * bytes);
        held += set.low <= bytes && bytes <= set.high;
    }
    ck_assert_int_ge(held, TRIALS * 9 / 10);
}

/* Half of the samples lie in the first lines of a page, and the walk uses every line, or every other. */
TEST_EACH(samples_that_crowd_at_the_starts_of_pages_do_not_shrink_it, 6)
{
    uint64_t step = UINT64_C(64) << _i % 2;
    uint32_t pages = 1024U << 3 * (_i / 2);
    uint64_t bytes = pages * (4096 / step) * 64;
    int held = 0;
    int near = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        struct random random = {seed};
        AUTO_VEC struct addresses addresses = {0};
        for (int i = 0; i < 4000; i++) {
            uint64_t page = random_below(&random, pages);
            vec_push(&addresses,
                     HEAP + 4096 * page + step * random_below(&random, i % 2 ? 2 : (uint32_t)(4096 / step)));
        }
        struct working_set set = estimate_working_set(&addresses, 64);
        held += set.low <= bytes && bytes <= set.high;
        near += 2 * set.bytes > bytes && 2 * set.bytes < 3 * bytes;
    }
    ck_assert_int_ge(held, TRIALS * 9 / 10);
    ck_assert_int_ge(near, TRIALS * 9 / 10);
}

TEST(where_no_line_repeats_a_page_counts_for_the_lines_that_the_step_uses)
{
    struct random random = {1};
    AUTO_VEC struct addresses addresses = {0};
    for (int i = 0; i < 2000; i++)
        vec_push(&addresses, HEAP + 256 * (uint64_t)random_below(&random, 1 << 21));
    ck_assert_double_eq_tol((double)estimate_working_set(&addresses, 64).bytes / (64 << 21), 1, 0.4);
}

TEST(mem_gives_each_row_a_working_set)
{
    compile_walks("gcc");
    import_patient("perf.data", (struct patient){"hashed", 8 * MIB, 8, 20000, .access.from = FROM_L3});
    assert_text(report("symbol, abs(working_set / 8388608.0 - 1) < 0.3, working_set BETWEEN working_set_low "
                       "AND working_set_high",
                       "mem --by symbol --working-set"),
                "hashed|1|1");
}
