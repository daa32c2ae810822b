#include "ingest/stacks/stitch.h"

#include "base/limits.h"

/* The previous sample's entry that shared a register with this one's oldest and equals it; or -1. */
static int64_t find_overlap(const struct stitch_history *previous, const struct sample *sample, int64_t depth)
{
    int64_t count = (int64_t)branch_count(sample);
    if (!count || sample->hw_index >= (uint64_t)depth || previous->hw_index >= (uint64_t)depth)
        return -1;
    int64_t oldest_register = (int64_t)sample->hw_index + 1 + depth - count;
    int64_t index = (int64_t)previous->hw_index - oldest_register;
    if (index <= 0)
        index += depth;
    if (index < 0 || index >= (int64_t)previous->entries.count)
        return -1;
    struct branch oldest = decode_branch(sample->branches, (size_t)count - 1);
    return memcmp(&oldest, &previous->entries.items[index], sizeof oldest) == 0 ? index : -1;
}

const struct stitch_history *stitch_lbr(struct interner *threads, uint32_t process_id,
                                        const struct sample *sample, uint32_t lbr_depth)
{
    struct stitch_history wanted = {.key = {sample->tid, process_id}};
    struct stitch_history *history = intern_item(threads, struct stitch_history, &wanted.key, NULL);
    /* Architectural LBR has no index: the kernel writes -1 with PEBS, and otherwise leaves it 0. */
    history->has_index |= sample->hw_index && sample->hw_index < lbr_depth;
    int64_t overlap = history->has_index ? find_overlap(history, sample, lbr_depth) : -1;
    if (overlap < 0 || history->lost_callers.count + 2 * (size_t)RECORD_MAX_SIZE / 8 > LIMIT_STACK_DEPTH)
        history->lost_callers.count = 0;
    else
        for (size_t i = history->entries.count - 1; i > (size_t)overlap; i--)
            vec_push(&history->lost_callers, history->entries.items[i].from);
    history->hw_index = sample->hw_index;
    history->entries.count = 0;
    for (size_t i = 0; i < branch_count(sample); i++)
        vec_push(&history->entries, decode_branch(sample->branches, i));
    return history;
}

void stitch_free(struct interner *threads)
{
    for (uint32_t id = 1; id <= threads->count; id++) {
        vec_free(&interned(threads, struct stitch_history, id)->entries);
        vec_free(&interned(threads, struct stitch_history, id)->lost_callers);
    }
    interner_free(threads);
}
