// true_sharing: clang -O2
#include <stdatomic.h>

#include "../work.h"

static _Atomic uint64_t digest;

static void *fold(void *id)
{
    uint64_t seed = (uint64_t)id, mine = 0;
    for (long i = 0; i < 25000000; i++) {
        uint64_t value = next_random(&seed);
        mine = mine * 3 + value;
        for (uint64_t old = CURED ? 0 : digest; !CURED;)                  // AILING
            if (atomic_compare_exchange_weak(&digest, &old, old + value)) // AILING
                break;
    }
    digest += mine;
    return NULL;
}

int main(void)
{
    in_two_threads(fold, fold);
    finish((double)digest, 200);
}
