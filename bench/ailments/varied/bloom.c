// scattered_access: gcc -O2
#include "../work.h"

enum { SLOTS = 1 << 25 };

static inline uint64_t slot_of(uint64_t key)
{
    for (int i = 0; i < 6; i++)
        key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9U;
    return key % SLOTS;
}

static APART long count_hits(const uint64_t *table, long keys)
{
    long hits = 0;
    for (long key = 0; key < keys; key++) {
        if (CURED)
            __builtin_prefetch(&table[slot_of((uint64_t)key + 16)]);
        hits += (long)(table[slot_of((uint64_t)key)] % 1000003); // AILING
    }
    return hits;
}

int main(void)
{
    uint64_t *table = malloc(SLOTS * sizeof *table);
    for (long i = 0; i < SLOTS; i++)
        table[i] = (uint64_t)i;
    finish((double)count_hits(table, 40000000), 100);
}
