#include "store/chunks/packing.h"

#include "support/harness.h"

/* Each seed gives another mix of width, order, NULLs and length. */
static size_t make_values(uint64_t seed, uint64_t null, uint64_t *values)
{
    struct random random = {seed};
    size_t count = seed % 3 ? random_between(&random, 1, 300) : BATCH_ROWS;
    uint32_t shift = random_below(&random, 64);
    uint32_t nulls = (const uint32_t[]){0, 0, 10, 100}[random_below(&random, 4)];
    bool rises = random_percent(&random, 40);
    uint64_t level = random_percent(&random, 50) ? random_next(&random) : 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t step = random_next(&random) >> shift;
        level += rises ? step : 0;
        values[i] = random_percent(&random, nulls) ? null : rises ? level : level + step;
    }
    return count;
}

TEST(any_values_come_back_and_lie_within_the_bounds)
{
    static uint64_t values[BATCH_ROWS];
    static uint64_t copy[BATCH_ROWS];
    CLEANUP(packing_free) struct packing packing = {0};
    for (uint64_t seed = 0; seed < 600; seed++) {
        uint64_t null = seed % 2 ? UNKNOWN : 0;
        size_t count = make_values(seed, null, values);
        memcpy(copy, values, count * sizeof *copy);
        struct stored_chunk chunk = pack_chunk(&packing, copy, count, null);
        AUTO_FREE char *bytes = xmemdup(chunk.data.text, chunk.data.length);
        size_t unpacked = 0;
        ck_assert(unpack_chunk(&packing, (struct span){bytes, chunk.data.length}, null, copy, &unpacked));
        ck_assert_uint_eq(unpacked, count);
        for (size_t i = 0; i < count; i++)
            if (copy[i] != values[i] ||
                (values[i] != null && (values[i] < chunk.min || values[i] > chunk.max)))
                ck_abort_msg("seed %llu, row %zu", (unsigned long long)seed, i);
    }
}

TEST(a_chunk_that_is_cut_anywhere_is_refused)
{
    static uint64_t values[BATCH_ROWS];
    CLEANUP(packing_free) struct packing packing = {0};
    for (uint64_t seed = 1; seed < 30; seed += 3) {
        size_t count = make_values(seed, 0, values);
        struct stored_chunk chunk = pack_chunk(&packing, values, count, 0);
        for (size_t size = 0; size < chunk.data.length; size++) {
            AUTO_FREE char *bytes = xmemdup(chunk.data.text, size);
            if (unpack_chunk(&packing, (struct span){bytes, size}, 0, values, &count))
                ck_abort_msg("seed %llu, cut to %zu bytes", (unsigned long long)seed, size);
        }
    }
}

TEST(a_damaged_chunk_is_an_error_and_no_wrong_number)
{
    need_program("sqlite3");
    import(data_file("pebs.data"));
    must(run("sqlite3", "perf.db", "UPDATE _chunks SET data = substr(data, 1, length(data) - 1)"));
    assert_exit(perfdb("mem"), 1, "a column chunk is malformed");
}
