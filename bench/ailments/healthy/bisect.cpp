// Binary searches in a small array, beside a large idle one: g++ -O2
#include <algorithm>
#include <vector>

#include "../work.h"

int main()
{
    std::vector<char> big(300 << 20, 1);
    std::vector<uint32_t> keys(20000);
    uint64_t seed = 1;
    long sum = 0;
    for (size_t i = 0; i < keys.size(); i++)
        keys[i] = (uint32_t)i * 50;
    for (long i = 0; i < 20000000; i++)
        sum += std::lower_bound(keys.begin(), keys.end(), next_random(&seed) % 1000000) - keys.begin();
    finish((double)sum + big[sum % 999], 0);
}
