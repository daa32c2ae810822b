/* Six functions of different kinds and sizes, in turns. The argument is how many percent of its usual work
 * `hash` does. */
#include <stdint.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

enum { CELLS = 1 << 18, ROUNDS = 40 };

KEPT static uint64_t hash(uint64_t state, long steps)
{
    while (steps--)
        state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9;
    return state;
}

KEPT static uint64_t chase(const uint32_t *cells, uint64_t at)
{
    for (int i = 0; i < 200000; i++)
        at = cells[at % CELLS];
    return at;
}

KEPT static uint64_t divide(uint64_t state)
{
    for (uint64_t i = 1; i < 400000; i++)
        state += UINT64_MAX / (state % 1000 + i);
    return state;
}

KEPT static uint64_t guess(const uint32_t *cells, uint64_t sum)
{
    for (int i = 0; i < CELLS; i++)
        if (cells[i] & 64)
            sum = sum % 8191 + cells[i];
    return sum;
}

KEPT static uint64_t approach(uint64_t state)
{
    double value = (double)(state % 100) + 2;
    for (int i = 0; i < 150000; i++)
        value = (value + 7 / value) / 2;
    return (uint64_t)value;
}

KEPT static void fill(uint32_t *cells, uint64_t state)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = (uint32_t)((state = state * 6364136223846793005 + 1) >> 40);
}

int main(int count, char **words)
{
    long percent = count > 1 ? strtol(words[1], NULL, 10) : 100;
    uint32_t *cells = calloc(CELLS, sizeof *cells);
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS && cells; round++) {
        fill(cells, state + (uint64_t)round);
        state += hash(state, 8000 * percent);
        state += chase(cells, state) + divide(state) + guess(cells, state) + approach(state);
    }
    free(cells);
    return state == 0;
}
