/* A treap with counted references. Functions that take a tree use up the caller's reference. */
#include "ingest/processes/map_tree.h"

#include "base/intern.h"
#include "base/memory.h"

struct map_tree {
    struct map_tree *left, *right;
    struct mapping mapping;
    uint32_t references, priority;
};

struct map_tree *map_tree_share(struct map_tree *tree)
{
    if (tree)
        tree->references++;
    return tree;
}

void map_tree_release(struct map_tree *tree)
{
    if (!tree || --tree->references)
        return;
    map_tree_release(tree->left);
    map_tree_release(tree->right);
    free(tree);
}

static struct map_tree *unshare(struct map_tree *node)
{
    if (node->references == 1)
        return node;
    node->references--;
    struct map_tree *copy = xmemdup(node, sizeof *node);
    copy->references = 1;
    map_tree_share(copy->left);
    map_tree_share(copy->right);
    return copy;
}

static void split(struct map_tree *tree, uint64_t start, struct map_tree **below, struct map_tree **rest)
{
    while (tree) {
        tree = unshare(tree);
        if (tree->mapping.start < start) {
            *below = tree;
            below = &tree->right;
            tree = tree->right;
        } else {
            *rest = tree;
            rest = &tree->left;
            tree = tree->left;
        }
    }
    *below = *rest = NULL;
}

static struct map_tree *join(struct map_tree *low, struct map_tree *high)
{
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low = unshare(low);
        low->right = join(low->right, high);
        return low;
    }
    high = unshare(high);
    high->left = join(low, high->left);
    return high;
}

void map_tree_insert(struct map_tree **tree, const struct mapping *mapping)
{
    struct map_tree *node = xmalloc(sizeof *node);
    *node = (struct map_tree){.mapping = *mapping, .references = 1, .priority = hash_key(&mapping->start, 8)};
    while (*tree && (*tree)->priority > node->priority) {
        *tree = unshare(*tree);
        tree = mapping->start < (*tree)->mapping.start ? &(*tree)->left : &(*tree)->right;
    }
    split(*tree, mapping->start, &node->left, &node->right);
    *tree = node;
}

bool map_tree_take_overlap(struct map_tree **tree, uint64_t start, uint64_t end, struct mapping *taken)
{
    const struct mapping *found = map_tree_at_or_below(*tree, end - 1);
    if (!found || found->end <= start)
        return false;
    *taken = *found;
    while (*tree) {
        struct map_tree *node = *tree = unshare(*tree);
        if (node->mapping.start == taken->start) {
            *tree = join(node->left, node->right);
            free(node);
            break;
        }
        tree = taken->start < node->mapping.start ? &node->left : &node->right;
    }
    return true;
}

struct mapping *map_tree_at_or_below(struct map_tree *tree, uint64_t address)
{
    struct mapping *best = NULL;
    while (tree) {
        bool fits = tree->mapping.start <= address;
        best = fits ? &tree->mapping : best;
        tree = fits ? tree->right : tree->left;
    }
    return best;
}

struct mapping *map_tree_above(struct map_tree *tree, uint64_t address)
{
    struct mapping *best = NULL;
    while (tree) {
        bool fits = tree->mapping.start > address;
        best = fits ? &tree->mapping : best;
        tree = fits ? tree->left : tree->right;
    }
    return best;
}

struct mapping *map_tree_find(struct map_tree *tree, uint64_t address)
{
    struct mapping *mapping = map_tree_at_or_below(tree, address);
    return mapping && address < mapping->end ? mapping : NULL;
}
