// A mutex that is seldom taken: g++ -O2
#include <mutex>
#include <thread>

#include "../work.h"

int main()
{
    std::mutex mutex;
    uint64_t total = 0;
    auto work = [&](uint64_t seed) {
        for (int batch = 0; batch < 100000; batch++) {
            uint64_t sum = 0;
            for (int i = 0; i < 5000; i++)
                sum += next_random(&seed) % 7;
            std::lock_guard<std::mutex> guard(mutex);
            total += sum;
        }
    };
    std::thread a(work, 1), b(work, 2);
    a.join();
    b.join();
    finish((double)total, 0);
}
