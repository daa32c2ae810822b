// Atomic counters, each in a line of its own: g++ -O2
#include "../work.h"

#include <atomic>

struct alignas(64) Counter {
    std::atomic<long> value;
} counters[2];

static void *count(void *own)
{
    for (long i = 0; i < 100000000; i++)
        counters[own != nullptr].value++;
    return nullptr;
}

int main()
{
    in_two_threads(count, count);
    finish(double(counters[0].value), 0);
}
