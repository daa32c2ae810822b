// pointer_chase: clang -O2
#include "../work.h"

struct tree {
    struct tree *left, *right;
    long weight, label;
};

static struct tree *nodes;
static uint32_t *order;

static struct tree *grow(int depth)
{
    struct tree *tree = &nodes[*order++];
    tree->weight = depth;
    tree->left = depth ? grow(depth - 1) : NULL;
    tree->right = depth ? grow(depth - 1) : NULL;
    return tree;
}

static long weigh(const struct tree *tree)
{
    return tree ? tree->weight + weigh(tree->left) + weigh(tree->right) : 0; // AILING
}

int main(void)
{
    nodes = calloc(1 << 21, sizeof *nodes);
    order = new_order(1 << 21, !CURED);
    struct tree *root = grow(20);
    long sum = 0;
    for (int round = 0; round < 12; round++, root->weight++)
        sum += weigh(root);
    finish((double)sum, 300);
}
