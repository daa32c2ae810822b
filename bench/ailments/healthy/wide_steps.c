// Wide vectors, which take long steps: clang -O3 -march=native
#include "../work.h"

struct block {
    uint32_t words[32];
};

int main(void)
{
    enum { COUNT = 1500000 };
    struct block *blocks = malloc(COUNT * sizeof *blocks);
    uint32_t sum = 0;
    memset(blocks, 1, COUNT * sizeof *blocks);
    for (int round = 0; round < 200; round++)
        for (long i = 0; i < COUNT; i++)
            for (int word = 0; word < 32; word++)
                sum += blocks[i].words[word] ^ (uint32_t)round;
    finish(sum, 0);
}
