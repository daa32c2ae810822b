/*
 * Remembers the answers of a slow look-up, in bounded memory: when full, it forgets them all.
 *
 * An entry is a key followed by its answer, in the slot itself, so a hit costs one cache miss where an
 * interner costs two. No key is all zeros, and sizes are multiples of 8.
 */
#pragma once

#include "base/intern.h"

/* All zeros is empty. */
struct memo {
    char *slots;
    size_t mask, count;
};

/* Makes sure that `wanted` more entries fit. Entries move, or are forgotten. */
void memo_make_room(struct memo *memo, size_t wanted, size_t key_size, size_t entry_size);
void memo_free(struct memo *memo);

static inline bool memo_slot_is_free(const void *slot, size_t key_size)
{
    uint64_t any = 0;
    for (size_t at = 0; at < key_size; at += 8) {
        uint64_t word;
        memcpy(&word, (const char *)slot + at, 8);
        any |= word;
    }
    return !any;
}

/* The key's entry. A new one has its answer all zeros. There must be room for it. */
static inline __attribute__((always_inline)) void *memo_claim(struct memo *memo, const void *key,
                                                              size_t key_size, size_t entry_size)
{
    for (size_t at = hash_key(key, key_size);; at++) {
        char *slot = memo->slots + (at & memo->mask) * entry_size;
        if (memcmp(slot, key, key_size) == 0)
            return slot;
        if (memo_slot_is_free(slot, key_size)) {
            memo->count++;
            return memcpy(slot, key, key_size);
        }
    }
}

/* `type` is a struct whose first member is `key`. */
#define memo_reserve(memo, type, wanted)                                                                     \
    ((memo)->count + (wanted) > (memo)->mask / 8 * 5                                                         \
         ? memo_make_room(memo, wanted, sizeof(((type *)0)->key), sizeof(type))                              \
         : (void)0)
#define memo_entry(memo, type, key) ((type *)memo_claim(memo, key, sizeof *(key), sizeof(type)))
#define memo_prefetch(memo, type, key)                                                                       \
    __builtin_prefetch((memo)->slots + (hash_key(key, sizeof *(key)) & (memo)->mask) * sizeof(type))
