// Two threads, each on its half of an array: clang -O3
#include "../work.h"

enum { COUNT = 20000000 };
static float *values;

static void *scale(void *half)
{
    float *mine = values + (long)half * COUNT / 2;
    for (int round = 0; round < 200; round++)
        for (long i = 0; i < COUNT / 2; i++)
            mine[i] = mine[i] * 0.5f + (float)round;
    return NULL;
}

int main(void)
{
    values = calloc(COUNT, sizeof *values);
    in_two_threads(scale, scale);
    finish(values[7], 0);
}
