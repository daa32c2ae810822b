// pointer_chase: g++ -O2
#include "../work.h"

#include <map>
#include <vector>

int main()
{
    const uint32_t count = 500000;
    uint32_t *order = new_order(count, 1);
#if CURED
    std::vector<long> prices(count);
#else
    std::map<uint32_t, long> prices;
#endif
    for (uint32_t i = 0; i < count; i++)
        prices[order[i]] = i;
    uint64_t seed = 2;
    long sum = 0;
    for (int i = 0; i < 3000000; i++)
        sum += prices.at(uint32_t(next_random(&seed) % count)); // AILING
    finish(double(sum), 700);
}
