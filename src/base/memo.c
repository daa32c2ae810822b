#include "base/memo.h"

#include "base/memory.h"

enum { FIRST_SLOTS = 1 << 10, MOST_SLOTS = 1 << 18 };

void memo_make_room(struct memo *memo, size_t wanted, size_t key_size, size_t entry_size)
{
    struct memo old = *memo;
    size_t slots = FIRST_SLOTS;
    while (old.count + wanted > (slots - 1) / 8 * 5 && (slots < MOST_SLOTS || wanted > slots / 4))
        slots *= 2;
    if (old.slots && slots == old.mask + 1) {
        memset(memo->slots, 0, slots * entry_size);
        memo->count = 0;
        return;
    }
    *memo = (struct memo){xcalloc_for_random_access(slots, entry_size), slots - 1, 0};
    bool keep = old.count + wanted <= memo->mask / 8 * 5;
    for (size_t at = 0; keep && old.slots && at <= old.mask; at++) {
        const char *entry = old.slots + at * entry_size;
        if (!memo_slot_is_free(entry, key_size))
            memcpy(memo_claim(memo, entry, key_size, entry_size), entry, entry_size);
    }
    free(old.slots);
}

void memo_free(struct memo *memo)
{
    free(memo->slots);
    *memo = (struct memo){0};
}
