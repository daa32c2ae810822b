// A sort of a large array: g++ -O2
#include <algorithm>
#include <vector>

#include "../work.h"

int main()
{
    std::vector<uint64_t> keys(12000000);
    uint64_t seed = 1;
    for (uint64_t &key : keys)
        key = next_random(&seed);
    std::sort(keys.begin(), keys.end());
    finish((double)keys[5], 0);
}
