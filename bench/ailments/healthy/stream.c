// A pass over arrays far larger than the cache: gcc -O3 -mavx2 -funroll-loops
#include "../work.h"

static __attribute__((noipa)) void add(double *restrict into, const double *restrict from, long count)
{
    for (long i = 0; i < count; i++)
        into[i] += 3 * from[i];
}

int main(void)
{
    enum { COUNT = 12000000 };
    double *into = calloc(COUNT, sizeof *into), *from = malloc(COUNT * sizeof *from);
    memset(from, 1, COUNT * sizeof *from);
    for (int round = 0; round < 120; round++)
        add(into, from, COUNT);
    finish(into[5], 0);
}
