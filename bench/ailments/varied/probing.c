// scattered_access: clang -O2
#include "../work.h"

enum { SLOTS = 1 << 23, KEYS = 3000000 };

struct entry {
    uint64_t key, count;
};

static APART struct entry *find(struct entry *table, uint64_t key)
{
    uint64_t at = key * 0x9e3779b97f4a7c15U >> 41;
    while (table[at].key && table[at].key != key) // AILING
        at = (at + 1) % SLOTS;
    table[at].key = key;
    return &table[at];
}

int main(void)
{
    struct entry *table = calloc(SLOTS, sizeof *table);
    uint64_t seed = 1, ahead = 1;
    for (int i = 0; i < 12; i++)
        next_random(&ahead);
    for (long i = 0; i < 50000000; i++) {
        if (CURED)
            __builtin_prefetch(&table[(next_random(&ahead) % KEYS + 1) * 0x9e3779b97f4a7c15U >> 41]);
        find(table, next_random(&seed) % KEYS + 1)->count++;
    }
    finish((double)table[0].count, 100);
}
