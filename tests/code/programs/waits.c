/*
 * Loops that each wait for one known field, for the accuracy of inferred accesses.
 * It prints where its array lies, and runs each loop for about so many milliseconds.
 * usage: waits MILLISECONDS
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1 << 19, STEPS = 1 << 16 };

struct node {
    long before[2];
    long loaded, stored, counted, compared;
    struct node *next;
    double weight;
    char after[64];
};

#define LOOP __attribute__((noinline)) long

static unsigned long scatter(unsigned long seed)
{
    return seed * 6364136223846793005UL + 1442695040888963407UL;
}

#define AT(seed) nodes[((seed) >> 40) % COUNT]

LOOP load_loop(struct node *nodes, unsigned long seed)
{
    long sum = 0;
    for (int i = 0; i < STEPS; i++, seed = scatter(seed))
        sum += AT(seed).loaded;
    return sum;
}

LOOP store_loop(struct node *nodes, unsigned long seed)
{
    for (int i = 0; i < STEPS; i++, seed = scatter(seed))
        AT(seed).stored = i;
    return 0;
}

LOOP atomic_loop(struct node *nodes, unsigned long seed)
{
    for (int i = 0; i < STEPS; i++, seed = scatter(seed))
        __atomic_fetch_add(&AT(seed).counted, 1, __ATOMIC_RELAXED);
    return 0;
}

LOOP compare_loop(struct node *nodes, unsigned long seed)
{
    for (int i = 0; i < STEPS; i++, seed = scatter(seed))
        if (AT(seed).compared == 7)
            return i;
    return 0;
}

LOOP float_loop(struct node *nodes, unsigned long seed)
{
    double sum = 0;
    for (int i = 0; i < STEPS; i++, seed = scatter(seed))
        sum += AT(seed).weight;
    return (long)sum;
}

LOOP chase_loop(struct node *nodes, unsigned long seed)
{
    const struct node *node = &AT(seed);
    for (int i = 0; i < STEPS; i++)
        node = node->next;
    return node - nodes;
}

/* Its loads hit L1, and stand right after the division. */
LOOP division_loop(struct node *nodes, unsigned long seed)
{
    volatile struct node *node = nodes;
    double value = (double)seed;
    for (int i = 0; i < STEPS; i++) {
        value = 1e300 / value;
        seed = ~0UL / (seed | 3) + (unsigned long)node->loaded;
    }
    return (long)seed + (value > 1);
}

int main(int count, char **words)
{
    long (*const loops[])(struct node *, unsigned long) = {load_loop,  store_loop, atomic_loop,  compare_loop,
                                                           float_loop, chase_loop, division_loop};
    clock_t each = (count > 1 ? strtol(words[1], NULL, 10) : 100) * (CLOCKS_PER_SEC / 1000);
    struct node *nodes = malloc(COUNT * sizeof *nodes);
    if (!nodes)
        return 1;
    for (unsigned long i = 0; i < COUNT; i++)
        nodes[i] = (struct node){.next = &nodes[scatter(i) % COUNT]};
    printf("%lu\n", (unsigned long)nodes);
    unsigned long seed = 1;
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        for (clock_t start = clock(); clock() - start < each;)
            seed = scatter(seed * 3 + (unsigned long)loops[i](nodes, seed));
    free(nodes);
    return 0;
}
