// Spends its time inside std::map.
#include <map>

static std::map<long, long> counts;

__attribute__((noinline)) void count(long key)
{
    counts[key]++; // uses the map
}

int main()
{
    for (long i = 0; i < 1000000; i++)
        count(i * 7919 % 20011);
    return counts.empty();
}
