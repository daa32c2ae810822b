// A tree and a hash table that fit the cache: clang++ -O2
#include <map>
#include <unordered_map>

#include "../work.h"

int main()
{
    std::map<int, long> tree;
    std::unordered_map<int, long> table;
    uint64_t seed = 1;
    for (long i = 0; i < 25000000; i++)
        tree[int(next_random(&seed) % 1000)] += table[int(next_random(&seed) % 5000)]++;
    finish((double)tree[1], 0);
}
