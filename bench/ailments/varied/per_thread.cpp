// false_sharing: g++ -O2
#include <atomic>
#include <thread>
#include <vector>

#include "../work.h"

struct alignas(CURED ? 64 : 8) Stats {
    std::atomic<long> hits{0};
    std::atomic<long> bytes{0};
};

int main()
{
    alignas(64) static Stats stats[2];
    std::vector<std::thread> threads;
    for (int id = 0; id < 2; id++)
        threads.emplace_back([id] {
            uint64_t seed = id;
            for (long i = 0; i < 30000000; i++) {
                stats[id].hits.fetch_add(1, std::memory_order_relaxed);                          // AILING
                stats[id].bytes.fetch_add(next_random(&seed) & 255, std::memory_order_relaxed); // AILING
            }
        });
    for (auto &thread : threads)
        thread.join();
    finish((double)stats[0].hits, 50);
}
