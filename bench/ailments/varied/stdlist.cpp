// pointer_chase: clang++ -O2
#include <list>
#include <numeric>
#include <vector>

#include "../work.h"

int main()
{
    std::list<long> values;
    uint64_t seed = 1;
    for (int i = 0; i < 1500000; i++)
        values.push_back((long)next_random(&seed));
    values.sort();
#if CURED
    std::vector<long> walked(values.begin(), values.end());
#else
    std::list<long> &walked = values;
#endif
    long sum = 0;
    for (long round = 0; round < 25; round++)
        sum ^= std::accumulate(walked.begin(), walked.end(), round * sum); // AILING
    finish((double)sum, 0);
}
