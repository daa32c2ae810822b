/* `allocation_churn`: time in the allocator, by the user's function that asks for the blocks. */
#include "diagnose/findings.h"

/* A program that builds its data once, and frees it at the end, has next to none. */
enum { FEWEST_ROUNDS = 8 };

/* The faults under an allocator are the first touch of the heap, which a pool has too. */
static bool is_allocators(const struct observation *sample, unsigned activity)
{
    return !sample->is_claimed && (sample->activity & (ALLOCATING | FREEING) & activity) &&
           !(sample->activity & FAULTING);
}

static void describe(struct finding *finding, const struct evidence *e, double allocating)
{
    finding->data = finding->site = NULL;
    finding->is_measured = true;
    finding->least = 0.86;
    finding->most = 1.15; /* the code around the calls goes too */
    text_format(&finding->evidence, "Its allocations take %.0f%% of the time, and freeing about %.0f%% more.",
                100 * allocating, 100 * (finding->share - allocating));
    text_format(&finding->change,
                "Allocate less often in %s: keep the objects or the container and use them again, reserve "
                "the size that it will reach, or take them from a pool.",
                finding->own.symbol ?: "this code");
    set_command(finding, e, "stacks --lines", "--frame ", finding->own.symbol, NULL);
}

/* A stack does not tell whose block is freed, so that time is dealt out as the time of allocating is. */
struct error *find_allocation_churn(struct evidence *e, struct findings *findings)
{
    if (!e->has_stacks || count_alternations(e, ALLOCATING, FREEING) < FEWEST_ROUNDS)
        return NULL;
    CLEANUP(groups_free) struct groups functions = {0};
    AUTO_VEC struct picks frees = {0};
    size_t allocations = 0;
    vec_each (sample, &e->timed) {
        if (is_allocators(sample, FREEING) && !(sample->activity & ALLOCATING)) {
            vec_push(&frees, sample);
        } else if (is_allocators(sample, ALLOCATING)) {
            groups_add(&functions, (uintptr_t)own_line_of(e, sample)->symbol, sample);
            allocations++;
        }
    }
    size_t dealt = 0;
    size_t next_free = 0;
    group_each (function, &functions) {
        struct finding *finding = add_finding(findings, e, "allocation_churn", &function->picks);
        pick_each (sample, &function->picks)
            claim(finding, sample);
        for (dealt += function->picks.count; next_free < frees.count * dealt / allocations; next_free++)
            claim(finding, frees.items[next_free]);
        describe(finding, e, weight_of_picks(&function->picks));
    }
    return NULL;
}
