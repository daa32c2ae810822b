// A large table, nearly all of whose accesses go to a few lines: gcc -O2
#include "../work.h"

int main(void)
{
    enum { SLOTS = 1 << 24 };
    long *counts = calloc(SLOTS, sizeof *counts);
    uint64_t seed = 1;
    for (long i = 0; i < 600000000; i++) {
        uint64_t random = next_random(&seed);
        counts[random % (i % 8192 ? 2048 : SLOTS)]++;
    }
    finish((double)counts[3], 0);
}
