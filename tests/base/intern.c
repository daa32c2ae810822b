#include "base/string_pool.h"
#include "support/harness.h"

enum { KEYS = 30000 };

struct item {
    uint32_t key[3];
    uint32_t uses;
};

TEST_EACH(ids_are_dense_and_stable_as_the_table_grows, 3)
{
    struct random random = {(uint64_t)_i};
    struct interner table = {0};
    struct {
        uint32_t id, uses;
    } *model = keep(xcalloc(KEYS, sizeof *model));
    uint32_t count = 0;
    size_t faults = 0;
    for (int step = 0; step < 100000; step++) {
        uint32_t number = random_below(&random, KEYS);
        uint32_t key[3] = {0};
        key[_i] = number << 17 | number >> 15; /* only the high bits of one word differ */
        bool added;
        faults += intern_find(&table, struct item, &key) != model[number].id;
        uint32_t id = intern(&table, struct item, &key, &added);
        faults += added != !model[number].id;
        model[number].id = model[number].id ?: ++count;
        faults += id != model[number].id || interned(&table, struct item, id)->uses++ != model[number].uses++;
    }
    ck_assert_uint_eq(faults, 0);
    ck_assert_uint_eq(table.count, count);
    interner_free(&table);
}

TEST(pooled_strings_keep_their_ids_and_addresses)
{
    struct string_pool pool = {0};
    const char *first = string_pool_text(&pool, string_pool_id(&pool, ""));
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 1; i <= 300; i++) {
            const char *text = formatted("%0*d", i * i, i); /* some are larger than a block */
            ck_assert_uint_eq(string_pool_id(&pool, text), (uint32_t)i + 1);
            assert_text(string_pool_text(&pool, (uint32_t)i + 1), text);
        }
    }
    ck_assert_ptr_eq(string_pool_text(&pool, 1), first);
    ck_assert_ptr_null(string_pool_text(&pool, string_pool_id(&pool, NULL)));
    string_pool_free(&pool);
}
