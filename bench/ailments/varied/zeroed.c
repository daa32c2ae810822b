// page_faults: gcc -O2
#include "../work.h"

enum { CELLS = 6 << 20 };

static APART long solve(int round, long *kept)
{
    long *seen = CURED ? memset(kept, 0, CELLS * sizeof *kept) : calloc(CELLS, sizeof *seen);
    for (long i = 1; i < CELLS; i++)
        seen[i] = seen[i - 1] + (i ^ round); // AILING
    long last = seen[CELLS - 1];
    if (!CURED)
        free(seen);
    return last;
}

int main(void)
{
    long *kept = malloc(CELLS * sizeof *kept), sum = 0;
    for (int round = 0; round < 50; round++)
        sum += solve(round, kept);
    finish((double)sum, 200);
}
