// allocation_churn: g++ -O2
#include "../work.h"

#include <vector>

static APART long weigh(std::vector<int> &parts, uint64_t bits)
{
    for (int i = 0; i < 9; i++, bits >>= 4)
        parts.push_back(int(bits & 15)); // AILING
    return parts[parts[0] & 7];
}

int main()
{
    uint64_t seed = 1;
    long sum = 0;
    std::vector<int> kept;
    for (int i = 0; i < 15000000; i++, kept.clear()) {
        std::vector<int> fresh;
        sum += weigh(CURED ? kept : fresh, next_random(&seed));
    }
    finish(double(sum), 300);
}
