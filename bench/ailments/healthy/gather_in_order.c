// A gather whose indexes rise: gcc -O2
#include "../work.h"

int main(void)
{
    enum { COUNT = 20000000 };
    uint32_t *chosen = new_order(COUNT, 0);
    long *values = malloc(COUNT * sizeof *values), sum = 0;
    for (long i = 0; i < COUNT; i++)
        values[i] = i;
    for (int round = 0; round < 100; round++, values[5]++)
        for (long i = 0; i < COUNT; i++)
            sum += values[chosen[i]];
    finish((double)sum, 0);
}
