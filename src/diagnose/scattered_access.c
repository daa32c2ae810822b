/* `scattered_access`: accesses that do not wait for each other, all over data that no cache holds. */
#include "diagnose/walks.h"

enum { SHORT_LOOP = 24 /* instructions */ };

static bool is_in(const struct walk *walk)
{
    return is_irregular(walk) && !walk->is_in_order &&
           outgrows(walk, MAX(walk->evidence->last_cache / 2, 4 * walk->evidence->l2));
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    /* A core overlaps the misses of a short loop by itself. Without a loop, addresses may be known too late
     * to fetch them ahead. */
    bool is_short = walk->pattern.kind && walk->pattern.length <= SHORT_LOOP;
    finding->least = walk->pattern.kind && !is_short ? 0.7 : 0.15;
    finding->most = walk->pattern.kind ? 1 : 0.9;
    /* Any busy load has some time, and a few samples do not show that a sort or a callback goes in order. */
    finding->least_share = finding->is_measured ? 0 : 0.1;
    text_format(&finding->evidence,
                "The accesses jump all over %s, in no order that the hardware can foresee.", walk->name);
    add_working_set(walk, &finding->evidence);
    text_format(&finding->change,
                is_short ? "Make the elements of %s smaller, so that more fit the cache, or sort the "
                           "accesses into batches by address. The loop is short, so prefetching helps only "
                           "if it also has a branch that is hard to predict."
                : !walk->pattern.kind
                    ? "Make %s smaller, or visit its elements in the order in which they lie. If "
                      "a caller's loop knows an element some turns ahead, prefetch it there."
                    : "Prefetch the element of %s that will be needed 8 to 16 turns later, sort the "
                      "accesses into batches by address, or make the elements smaller.",
                walk->name);
    text_add(&finding->change, " Huge pages may save a little more.");
    return NULL;
}

const struct ailment scattered_access = {"scattered_access", is_in, describe};
