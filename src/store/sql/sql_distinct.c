/*
 * count(DISTINCT x) by a hash table. A full table goes to a temporary file, cut into slices by hash, and at
 * the end each slice is counted alone.
 */
#include <xxhash.h>

#include "base/intern.h"
#include "base/spill.h"
#include "store/sql/sql_functions.h"

enum { MOST_HELD = 1 << 19, SLICE_BITS = 8, SLICES = 1 << SLICE_BITS };

/* A number itself, or else a hash of 128 bits, which no two values will ever share. */
struct distinct_key {
    uint64_t low, high;
};

struct emptying {
    uint64_t offset;
    uint32_t starts[SLICES + 1];
};

struct distinct {
    struct interner seen;
    struct spill spill;
    VEC(struct emptying) emptyings;
};

/* 1 and 1.0 are one value. */
static struct distinct_key key_of(sqlite3_value *value, int type)
{
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        size_t size = (size_t)sqlite3_value_bytes(value);
        XXH128_hash_t hash = XXH3_128bits_withSeed(size ? allocated((void *)sqlite3_value_blob(value)) : "",
                                                   size, (uint64_t)type);
        return (struct distinct_key){hash.low64, hash.high64};
    }
    struct distinct_key key = {(uint64_t)sqlite3_value_int64(value), 0};
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(value) : 0;
    if (type == SQLITE_FLOAT && (real >= 0x1p63 || real != (double)(int64_t)key.low)) {
        memcpy(&key.low, &real, sizeof real);
        key.high = 1;
    }
    return key;
}

static size_t slice_of(const struct distinct_key *key)
{
    return hash_key(key, sizeof *key) >> (32 - SLICE_BITS);
}

static struct error *empty_table(struct distinct *all)
{
    const struct distinct_key *keys = interned(&all->seen, struct distinct_key, 1);
    struct emptying emptying = {0};
    for (size_t i = 0; i < all->seen.count; i++)
        emptying.starts[slice_of(&keys[i])] += sizeof *keys;
    for (size_t slice = 1; slice <= SLICES; slice++)
        emptying.starts[slice] += emptying.starts[slice - 1];
    AUTO_TEXT bytes = {0};
    vec_extend(&bytes, emptying.starts[SLICES]);
    for (size_t i = 0; i < all->seen.count; i++)
        memcpy(bytes.items + (emptying.starts[slice_of(&keys[i])] -= (uint32_t)sizeof *keys), &keys[i],
               sizeof *keys);
    interner_clear(&all->seen);
    struct spilled place;
    TRY(spill_add(&all->spill, &bytes, &place));
    emptying.offset = place.offset;
    vec_push(&all->emptyings, emptying);
    return NULL;
}

static void report_failure(sqlite3_context *context, struct error *error)
{
    if (error)
        sqlite3_result_error(context, error->message, -1);
    error_free(error);
}

void add_to_distinct(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    int type = sqlite3_value_type(arguments[0]);
    if (type == SQLITE_NULL)
        return;
    struct distinct *all = allocated(sqlite3_aggregate_context(context, sizeof *all));
    struct distinct_key key = key_of(arguments[0], type);
    if (intern(&all->seen, struct distinct_key, &key, NULL) == MOST_HELD)
        report_failure(context, empty_table(all));
}

static struct error *count_slices(struct distinct *all, const struct monitor *monitor, int64_t *count)
{
    TRY(empty_table(all));
    interner_free(&all->seen);
    AUTO_TEXT bytes = {0};
    for (size_t slice = 0; slice < SLICES; slice++) {
        TRY(monitor_check(monitor));
        vec_each (emptying, &all->emptyings) {
            const uint32_t *starts = emptying->starts + slice;
            TRY(spill_read(&all->spill, (struct spilled){emptying->offset + starts[0], starts[1] - starts[0]},
                           &bytes));
            for (size_t at = 0; at < bytes.count; at += sizeof(struct distinct_key))
                intern(&all->seen, struct distinct_key, (struct distinct_key *)(void *)(bytes.items + at),
                       NULL);
        }
        *count += all->seen.count;
        interner_clear(&all->seen);
    }
    return NULL;
}

/* SQLite calls it to clean up after a failure too. */
void give_distinct(sqlite3_context *context)
{
    struct distinct *all = sqlite3_aggregate_context(context, 0);
    int64_t count = all && !all->emptyings.count ? all->seen.count : 0;
    struct error *error = all && all->emptyings.count && !allocation_has_failed()
                              ? count_slices(all, database_monitor(sqlite3_user_data(context)), &count)
                              : NULL;
    sqlite3_result_int64(context, count);
    if (all && all->emptyings.count && allocation_has_failed())
        sqlite3_result_error_nomem(context);
    report_failure(context, error);
    if (!all)
        return;
    interner_free(&all->seen);
    spill_free(&all->spill);
    vec_free(&all->emptyings);
}
