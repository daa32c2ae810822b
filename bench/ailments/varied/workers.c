// false_sharing: gcc -O2 -fopenmp
#include <omp.h>

#include "../work.h"

static _Alignas(64) unsigned counts[2][CURED ? 32 : 8];

int main(void)
{
#pragma omp parallel num_threads(2)
    {
        int id = omp_get_thread_num();
        uint64_t seed = id;
        for (long i = 0; i < 300000000; i++)
            counts[id][next_random(&seed) & 7]++; // AILING
    }
    finish(counts[0][1], 100);
}
