/*
 * `small_pages`: the TLB misses where the caches do not. Where those miss too, huge pages help little beside
 * the other cure, and that finding mentions them.
 */
#include "diagnose/walks.h"

enum { PAGE = 4096, SPARSE = 8 };

static double part_that_walks(const struct walk *walk)
{
    double walking = 0;
    pick_each (sample, walk->accesses) {
        const struct access_row *access = access_of(walk->evidence, sample);
        walking +=
            same_text(access->tlb, "miss") && access->page_size <= PAGE && !same_text(access->level, "RAM")
                ? sample->weight
                : 0;
    }
    return walking > 0 ? walking / weight_of_picks(walk->accesses) : 0;
}

static bool has_huge_pages(const struct evidence *e)
{
    double balance = 0;
    vec_each (sample, &e->timed)
        balance += sample->activity & ON_HUGE_PAGE ? sample->weight
                   : sample->activity & FAULTING   ? -sample->weight
                                                   : 0;
    return balance > 0;
}

static bool is_in(const struct walk *walk)
{
    const struct evidence *e = walk->evidence;
    if (has_measured(e))
        return part_that_walks(walk) >= 0.5;
    bool fits_cache =
        walk->set.bytes <= e->last_cache / 2 && walk->set.bytes * SPARSE <= walk->set.pages * PAGE;
    bool is_prefetched =
        same_text(access_of(e, walk->typical)->op, "prefetch") && walk->pattern.kind == PATTERN_SCATTERED;
    /* A shorter step uses each page many times, and a multiple of a page is a conflict of sets. */
    bool skips_pages = !walk->stride || (walk->stride > PAGE && walk->stride % PAGE);
    return walk->set.pages >= PAST_TLB && !walk->is_bounded &&
           (is_prefetched || (fits_cache && skips_pages)) && !has_huge_pages(e);
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    finding->least = 0.04;
    finding->most = 0.4;
    if (has_measured(walk->evidence))
        text_format(&finding->evidence,
                    "%.0f%% of the cost at %s is of loads that missed the TLB, though a cache had the data.",
                    100 * part_that_walks(walk), walk->name);
    else
        text_format(&finding->evidence,
                    "It uses about %s of %s, spread over %s pages of 4 KiB; a TLB holds a few thousand.",
                    spell_bytes((double)walk->set.bytes).text, walk->name,
                    with_commas((int64_t)walk->set.pages).text);
    text_format(&finding->change,
                "Put %s on huge pages: align its block to 2 MiB and call madvise(MADV_HUGEPAGE) before the "
                "first use, or run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1.",
                walk->name);
    return NULL;
}

const struct ailment small_pages = {"small_pages", is_in, describe};
