// scattered_access: clang++ -O2
#include "../work.h"

#include <vector>

int main()
{
    const size_t count = 1 << 25;
#if CURED
    std::vector<bool> is_active(count, true);
#else
    std::vector<int> is_active(count, 1);
#endif
    uint64_t seed = 1;
    long active = 0;
    for (long i = 0; i < 200000000; i++)
        active += is_active[next_random(&seed) % count]; // AILING
    finish(double(active), 100);
}
