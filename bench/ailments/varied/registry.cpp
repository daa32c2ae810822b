// lock_contention: g++ -O2
#include <mutex>
#include <thread>
#include <unordered_map>

#include "../work.h"

struct alignas(64) Registry {
    std::mutex mutex;
    std::unordered_map<int, long> counts;

    void note(int key)
    {
        std::lock_guard<std::mutex> guard(mutex); // AILING
        counts[key]++;
    }
};

static Registry registries[2];

int main()
{
    auto work = [](int id) {
        uint64_t seed = id;
        for (long i = 0; i < 12000000; i++)
            registries[CURED ? id : 0].note((int)(next_random(&seed) % 500));
    };
    std::thread a(work, 0), b(work, 1);
    a.join();
    b.join();
    finish((double)registries[0].counts[1], 100);
}
