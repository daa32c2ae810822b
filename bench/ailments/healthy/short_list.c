// A shuffled list that fits the cache: clang -O2
#include "../work.h"

struct node {
    struct node *next;
};

int main(void)
{
    enum { COUNT = 2000 };
    struct node *nodes = calloc(COUNT, sizeof *nodes), *at = nodes;
    uint32_t *order = new_order(COUNT, 1);
    for (long i = 0; i < COUNT; i++)
        nodes[order[i]].next = &nodes[order[(i + 1) % COUNT]];
    for (long i = 0; i < 700000000; i++)
        at = at->next;
    finish((double)(at - nodes), 0);
}
