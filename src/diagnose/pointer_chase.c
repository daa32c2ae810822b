/* `pointer_chase`: each address comes from the load before, so the misses cannot overlap. */
#include "diagnose/walks.h"

static bool is_in(const struct walk *walk)
{
    return walk->pattern.kind == PATTERN_CHASING && !walk->is_in_order &&
           outgrows(walk, 4 * walk->evidence->l2);
}

static const char *container_of_nodes(const char *type)
{
    static const struct {
        const char *node, *change;
    } containers[] = {{"tree_node", "Replace the std::map or std::set with a sorted std::vector or a B-tree, "
                                    "or with a flat hash table if the order does not matter."},
                      {"ash_node", "Replace the std::unordered_map or std::unordered_set with a hash table "
                                   "that keeps its entries in one array."},
                      {"ist_node", "Replace the list with a std::vector or a std::deque."}};
    for (size_t i = 0; type && starts_with(type, "std::") && i < LENGTH(containers); i++)
        if (memmem(type, strcspn(type, "<"), containers[i].node, strlen(containers[i].node)))
            return containers[i].change;
    return NULL;
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    const char *change = container_of_nodes(finding->type);
    finding->least = 0.8;
    finding->most = 1.08;
    text_format(&finding->evidence,
                "Each address in %s comes from the load before it and lies far from that, so the misses come "
                "one after the other.",
                change ? "the container" : walk->name);
    add_working_set(walk, &finding->evidence);
    if (change)
        text_add(&finding->change, change);
    else
        text_format(&finding->change,
                    walk->type ? "Keep the %s objects in an array, or allocate them in the order in which "
                                 "they are visited. For a look-up, use a table that needs one step."
                               : "Number the elements of %s in the order in which they are visited, or "
                                 "follow several chains at once.",
                    walk->name);
    return NULL;
}

const struct ailment pointer_chase = {"pointer_chase", is_in, describe};
