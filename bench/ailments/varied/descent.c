// pointer_chase: gcc -O2
#include "../work.h"

struct node {
    struct node *left, *right;
    long value, spare[3];
};

static struct node *nodes;
static uint32_t *order, used;

static struct node *grow(int depth)
{
    struct node *node = &nodes[order[used++]];
    node->value = depth;
    node->left = depth ? grow(depth - 1) : NULL;
    node->right = depth ? grow(depth - 1) : NULL;
    return node;
}

static APART long total(const struct node *node)
{
    return node ? node->value + total(node->left) + total(node->right) : 0; // AILING
}

int main(void)
{
    nodes = calloc(1 << 22, sizeof *nodes);
    order = new_order(1 << 22, !CURED);
    struct node *root = grow(21);
    long sum = 0;
    for (int round = 0; round < 10; round++, root->value++)
        sum += total(root);
    finish((double)sum, 100);
}
