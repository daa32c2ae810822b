// pointer_chase: gcc -O2
#include "../work.h"

struct node {
    struct node *next;
    long value;
};

static APART long total(const struct node *node)
{
    long sum = 0;
    for (; node; node = node->next) // AILING
        sum += node->value;         // AILING
    return sum;
}

int main(void)
{
    enum { COUNT = 4000000 };
    struct node *nodes = calloc(COUNT, sizeof *nodes);
    uint32_t *order = new_order(COUNT, !CURED);
    long sum = 0;
    for (long i = 0; i + 1 < COUNT; i++)
        nodes[order[i]] = (struct node){&nodes[order[i + 1]], i};
    for (int round = 0; round < 3; round++, nodes->value++)
        sum += total(&nodes[order[0]]);
    finish((double)sum, 200);
}
