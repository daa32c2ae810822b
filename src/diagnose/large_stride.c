/* `large_stride`: the inner loop steps by a cache line or more, and so uses a few bytes of each that it
 * fetches. */
#include "diagnose/walks.h"

/* The lines of a few rows, or of a tile, stay in L1 until they are used up. */
enum { FEW_ROWS = 64, LONGEST_TILE = 160, FEWEST_TILES = 4 };

static bool is_short(const struct walk *walk)
{
    bool is_tile = walk->turns <= LONGEST_TILE && FEWEST_TILES * walk->turns * walk->stride < walk->set.bytes;
    return walk->turns && (walk->turns <= FEW_ROWS || is_tile);
}

/* A loop over structs that uses most of each is as it should be. */
static bool is_in(const struct walk *walk)
{
    bool takes_each = walk->type && walk->stride <= walk->type->size;
    bool skips = walk->pattern.kind == PATTERN_ACROSS_ROWS ||
                 (walk->pattern.kind == PATTERN_STRIDED && walk->stride && !takes_each);
    return skips && !is_short(walk) && outgrows(walk, 2 * walk->evidence->l2);
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    bool is_in_cache = walk->set.bytes < walk->evidence->last_cache / 2;
    claim_loop(finding, walk->evidence, walk->typical);
    finding->least = is_in_cache ? 0.5 : 0.72;
    finding->most = is_in_cache ? 0.85 : 1;
    if (walk->stride)
        text_format(&finding->evidence, "Each turn of the inner loop moves on by %s bytes in %s",
                    with_commas((int64_t)walk->stride).text, walk->name);
    else
        text_format(&finding->evidence,
                    "Each turn of the inner loop goes to the same column of another row of %s", walk->name);
    text_add(&finding->evidence, ", so each access needs another cache line.");
    add_working_set(walk, &finding->evidence);
    text_format(&finding->change,
                "Swap the loops, so that the inner one walks %s element by element. If another array needs "
                "the present order, work in tiles of about 32 by 32.",
                walk->name);
    return NULL;
}

const struct ailment large_stride = {"large_stride", is_in, describe};
