// false_sharing: gcc -O1
#include "../work.h"

static volatile double *sums;

static void *add_up(void *id)
{
    long slot = (long)id * (CURED ? 16 : 1);
    for (long i = 0; i < 200000000; i++)
        sums[slot] += (double)(i & 3); // AILING
    return NULL;
}

int main(void)
{
    sums = aligned_alloc(64, 256);
    sums[0] = sums[1] = sums[16] = 0;
    in_two_threads(add_up, add_up);
    finish(sums[0], 50);
}
