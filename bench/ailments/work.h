/* What the programs share. Each names its finding and its compiler on its first line, marks the lines that
 * the finding may name with AILING, and has its cure under CURED. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static inline uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 24;
}

/* Computes for about so many milliseconds, and prints the result. */
static APART void finish(double result, long milliseconds)
{
    uint64_t x = (uint64_t)result | 1;
    for (long i = 0; i < milliseconds * 600000; i++)
        x = (x ^ x >> 13) * 0x9e3779b97f4a7c15U;
    printf("%g %d\n", result, (int)(x & 1));
}

static inline void in_two_threads(void *(*first)(void *), void *(*second)(void *))
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, first, (void *)0);
    pthread_create(&threads[1], NULL, second, (void *)1);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

/* The numbers below `count`, shuffled or not. */
static inline uint32_t *new_order(uint32_t count, int shuffles)
{
    uint32_t *order = (uint32_t *)malloc(count * sizeof *order);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = (uint32_t)(next_random(&seed) % (i + 1));
        order[i] = order[shuffles ? other : i];
        order[shuffles ? other : i] = i;
    }
    return order;
}

#ifndef CURED
#define CURED 0
#endif
