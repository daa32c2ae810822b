// lock_contention: gcc -O2
#include "../work.h"

#include <stdatomic.h>

atomic_int busy;
_Alignas(64) uint64_t ledger;

static uint64_t checksum(uint64_t x)
{
    for (int i = 0; i < 1500; i++)
        x = (x ^ x >> 9) * 0x9e3779b97f4a7c15U;
    return x;
}

static void *post(void *own)
{
    for (uint64_t i = (uint64_t)own; i < 200000; i++) {
        uint64_t early = CURED ? checksum(i) : 0;
        while (atomic_exchange(&busy, 1)) // AILING
            while (busy)                  // AILING
                __builtin_ia32_pause();   // AILING
        ledger += CURED ? early : checksum(i + ledger);
        busy = 0;
    }
    return NULL;
}

int main(void)
{
    in_two_threads(post, post);
    finish((double)ledger, 100);
}
