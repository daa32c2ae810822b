/* `pointer_chase`: each address comes from the load before, so the misses cannot overlap. */
#include "diagnose/walks.h"

enum { NEAR = 128 /* bytes of code */ };

/* A lookup in a hash table goes from the bucket through two nodes before any loop begins. */
static bool is_in(const struct walk *walk)
{
    bool chases = walk->pattern.kind == PATTERN_CHASING || (walk->container && is_irregular(walk));
    return chases && !walk->is_in_order && outgrows(walk, 4 * walk->evidence->l2);
}

static const char *replacement_of(unsigned container)
{
    return container == IN_TREE
               ? "Replace the std::map or std::set with a sorted std::vector or a B-tree, or "
                 "with a flat hash table if the order does not matter."
           : container == IN_HASH_TABLE ? "Replace the std::unordered_map or std::unordered_set with a hash "
                                          "table that keeps its entries in one array."
           : container == IN_LIST       ? "Replace the list with a vector or a deque."
                                        : NULL;
}

/*
 * A function that starts chain after chain, as in a hash table or the lists of a graph, keeps the first miss
 * of each whatever is done. It waits on the way to those first nodes too, or runs the code around the loop
 * about as often as the loop.
 */
static bool has_short_chains(const struct walk *walk)
{
    const struct evidence *e = walk->evidence;
    const char *function = holder_of(e, walk->typical).symbol;
    uint64_t loop = vec_at(&e->tables->code, instruction_of(e, walk->typical))->offset - walk->pattern.before;
    uint64_t length = (uint64_t)walk->pattern.before + walk->pattern.after;
    double on_the_way = 0, around = 0, within = 0; /* NOLINT(readability-isolate-declaration) */
    vec_each (sample, e->accesses) {
        uint32_t kind = pattern_of_touch(e->tables, sample->touch)->kind;
        uint64_t at = vec_at(&e->tables->code, instruction_of(e, sample))->offset - loop;
        double weight =
            holder_of(e, sample).symbol == function && kind != PATTERN_CHASING ? sample->weight : 0;
        on_the_way +=
            sample->touch.access && (kind == PATTERN_UNKNOWN || kind == PATTERN_SCATTERED) ? weight : 0;
        around += at > length && at + NEAR < length + 2 * (uint64_t)NEAR ? weight : 0;
        within += at <= length ? weight : 0;
    }
    double chasing = weight_of_picks(walk->accesses);
    return on_the_way >= chasing / 8 || (around >= chasing / 25 && around > within);
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    const char *change = replacement_of(walk->container);
    bool is_short = walk->container == IN_HASH_TABLE || has_short_chains(walk);
    finding->least = !is_short ? 0.84 : change ? 0.5 : 0.15; /* another container also needs fewer misses */
    finding->most = is_short && !change ? 0.9 : 1.13;
    text_format(&finding->evidence,
                "Each address in %s comes from the load before it and lies far from that, so the misses come "
                "one after the other.",
                change ? "the container" : walk->name);
    add_working_set(walk, &finding->evidence);
    text_add(&finding->evidence,
             is_short ? " The chains seem short, and the first miss of each will stay." : "");
    if (change)
        text_add(&finding->change, change);
    else if (is_short)
        text_format(
            &finding->change,
            "Put the elements of each chain of %s side by side, as by creating them in that order. In a "
            "hash table, use more buckets, or keep a part of the hash in the bucket.",
            walk->name);
    else
        text_format(
            &finding->change,
            walk->type
                ? "Keep the %s objects in an array, or allocate them in the order in which they are visited."
            : !finding->data
                ? "Keep the nodes of %s in an array, or lay them out in the order in which they are visited."
                : "Number the elements of %s in the order in which they are visited, or "
                  "follow several chains at once.",
            walk->name);
    text_add(&finding->change,
             walk->set.pages >= PAST_TLB ? " If none of that can be done, try huge pages." : "");
    return NULL;
}

const struct ailment pointer_chase = {"pointer_chase", is_in, describe};
