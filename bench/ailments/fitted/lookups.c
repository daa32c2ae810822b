// scattered_access: gcc -O2
#include "../work.h"

enum { SLOTS = 1 << 24, AHEAD = 16 };

static APART uint64_t digest(uint64_t x)
{
    for (int i = 0; i < 12; i++)
        x = (x ^ x >> 7) * 0x9e3779b97f4a7c15U;
    return x;
}

int main(void)
{
    uint64_t *table = malloc(SLOTS * sizeof *table), seed = 1, ahead = 1, sum = 0;
    memset(table, 1, SLOTS * sizeof *table);
    for (int i = 0; i < AHEAD; i++)
        next_random(&ahead);
    for (long i = 0; i < 20000000; i++) {
        if (CURED)
            __builtin_prefetch(&table[next_random(&ahead) % SLOTS]);
        sum += digest(table[next_random(&seed) % SLOTS]); // AILING
    }
    finish((double)sum, 200);
}
