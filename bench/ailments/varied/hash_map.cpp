// pointer_chase: g++ -O2
#include <unordered_map>
#include <vector>

#include "../work.h"

int main()
{
    const uint64_t count = 3000000;
#if CURED
    std::vector<long> stock(count * 3);
#else
    std::unordered_map<uint64_t, long> stock;
#endif
    uint64_t seed = 1;
    for (uint64_t i = 0; i < 12000000; i++)
        stock[next_random(&seed) % count * 3]++; // AILING
    finish((double)stock[3], 300);
}
