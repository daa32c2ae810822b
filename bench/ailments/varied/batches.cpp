// page_faults: g++ -O2
#include <vector>

#include "../work.h"

static APART long process(std::vector<int> &batch, int round)
{
    long sum = 0;
    for (size_t i = 0; i < batch.size(); i += 4)
        sum += batch[i] += round;
    return sum;
}

int main()
{
    enum { COUNT = 16 << 20 };
    std::vector<int> kept;
    long sum = 0;
    for (int round = 0; round < 30; round++) {
        std::vector<int> fresh;
        std::vector<int> &batch = CURED ? kept : fresh;
        batch.assign(COUNT, 1); // AILING
        sum += process(batch, round);
    }
    finish((double)sum, 200);
}
