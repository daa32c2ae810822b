/* `large_stride`: the inner loop steps by a cache line or more, and so uses a few bytes of each that it
 * fetches. */
#include "diagnose/walks.h"

/* A loop over structs that uses most of each is as it should be. */
static bool is_in(const struct walk *walk)
{
    bool takes_each = walk->type && walk->stride <= walk->type->size;
    return walk->pattern.kind == PATTERN_STRIDED && walk->stride && !takes_each &&
           outgrows(walk, 2 * walk->evidence->l2);
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    bool is_in_cache = walk->set.bytes < walk->evidence->last_cache / 2;
    claim_loop(finding, walk->evidence, walk->typical);
    finding->least = is_in_cache ? 0.5 : 0.72;
    finding->most = is_in_cache ? 0.85 : 1;
    text_format(
        &finding->evidence,
        "Each turn of the inner loop moves on by %s bytes in %s, so each access needs another cache line.",
        with_commas((int64_t)walk->stride).text, walk->name);
    add_working_set(walk, &finding->evidence);
    text_format(&finding->change,
                "Swap the loops, so that the inner one walks %s element by element. If another array needs "
                "the present order, work in tiles of about 32 by 32.",
                walk->name);
    return NULL;
}

const struct ailment large_stride = {"large_stride", is_in, describe};
