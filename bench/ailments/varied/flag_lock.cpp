// lock_contention: clang++ -O2
#include <atomic>

#include "../work.h"

struct alignas(64) Ledger {
    std::atomic_flag busy = ATOMIC_FLAG_INIT;
    uint64_t total = 1;

    void post(uint64_t amount)
    {
        while (busy.test_and_set(std::memory_order_acquire)) // AILING
            ;
        for (int i = 0; i < 20; i++)
            total = (total ^ total >> 9) * 31 + amount;
        busy.clear(std::memory_order_release);
    }
};

static Ledger ledgers[2];

static void *clerk(void *id)
{
    for (long i = 0; i < 10000000; i++)
        ledgers[CURED ? (long)id : 0].post(i);
    return nullptr;
}

int main()
{
    in_two_threads(clerk, clerk);
    finish((double)ledgers[0].total, 100);
}
