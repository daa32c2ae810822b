/* `scattered_access`: accesses that do not wait for each other, all over data that no cache holds. */
#include "diagnose/walks.h"

static bool is_in(const struct walk *walk)
{
    bool is_irregular = walk->pattern.kind == PATTERN_SCATTERED || walk->pattern.kind == PATTERN_UNKNOWN;
    return is_irregular && !walk->is_in_order &&
           outgrows(walk, MAX(walk->evidence->last_cache / 2, 4 * walk->evidence->l2));
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    /* Without a loop at hand, the addresses may be known too late to fetch them ahead. */
    finding->least = walk->pattern.kind ? 0.7 : 0.4;
    finding->most = walk->pattern.kind ? 1 : 0.9;
    text_format(&finding->evidence,
                "The accesses jump all over %s, in no order that the hardware can foresee.", walk->name);
    add_working_set(walk, &finding->evidence);
    text_format(&finding->change,
                "Prefetch the element of %s that will be needed 8 to 16 turns later, sort the accesses into "
                "batches by address, or make the elements smaller. Huge pages may save a little more.",
                walk->name);
    return NULL;
}

const struct ailment scattered_access = {"scattered_access", is_in, describe};
