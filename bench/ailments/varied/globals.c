// false_sharing: gcc -O2
#include "../work.h"

struct {
    _Alignas(128) long produced;
    _Alignas(CURED ? 128 : 8) long consumed;
} progress;

static APART void count(long *counter)
{
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); // AILING
}

static void *work(void *id)
{
    uint64_t seed = 1, sum = 0;
    for (long i = 0; i < 30000000; i++) {
        for (int step = 0; step < 8; step++)
            sum += next_random(&seed);
        count(id ? &progress.produced : &progress.consumed);
    }
    return (void *)sum;
}

int main(void)
{
    in_two_threads(work, work);
    finish((double)progress.produced, 100);
}
