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

TEST(mem_gives_each_row_a_working_set)
{
    compile_walks("gcc");
    import_patient("perf.data", (struct patient){"hashed", 8 * MIB, 8, 20000, .access.from = FROM_L3});
    assert_text(report("symbol, abs(working_set / 8388608.0 - 1) < 0.3, working_set BETWEEN working_set_low "
                       "AND working_set_high",
                       "mem --by symbol --working-set"),
                "hashed|1|1");
}
