/* `set_conflict`: a loop's step is a large power of two, or a multiple of one, so its lines crowd into few
 * cache sets. */
#include "diagnose/walks.h"

/* The first cache of x86 and Arm cores has a way for each 4 KiB. */
enum { WAY = 4096, MOST_SETS = 4, FEWEST_WAYS = 8 };

static uint64_t sets_used(const struct walk *walk)
{
    return WAY / MIN(walk->stride & -walk->stride, WAY);
}

/* The lines that do fit those sets lie within the size of the cache. */
static bool is_in(const struct walk *walk)
{
    return walk->pattern.kind == PATTERN_STRIDED && walk->stride && sets_used(walk) <= MOST_SETS &&
           walk->set.pages * WAY >= 2 * walk->evidence->l1 &&
           (!walk->turns || walk->turns > FEWEST_WAYS * sets_used(walk) + 2) &&
           (!has_measured(walk->evidence) || walk->typical->latency > 8);
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    uint64_t line = walk->evidence->line;
    claim_loop(finding, walk->evidence, walk->typical);
    /* It misses however few lines it has. But what L2 serves, a core may fetch while it computes. */
    finding->least = (walk->set.bytes <= walk->evidence->l2 ? 0.1 : 0.7) / MAX(walk->missing, 0.01);
    finding->most = 0.95;
    text_format(&finding->evidence,
                "The inner loop steps through %s by %s bytes, so its lines fall into %llu of L1's %llu sets, "
                "and push each other out.",
                walk->name, with_commas((int64_t)walk->stride).text, (unsigned long long)sets_used(walk),
                (unsigned long long)(WAY / line));
    text_format(&finding->change,
                "Pad each row of %s by %llu bytes. If the loops can be swapped, so that the inner one walks "
                "along a row, that is better still.",
                walk->name, (unsigned long long)line);
    return NULL;
}

const struct ailment set_conflict = {"set_conflict", is_in, describe};
