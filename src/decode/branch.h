/* Entries of a branch stack. */
#pragma once

#include "decode/event_kind.h"
#include "decode/sample.h"

struct branch {
    uint64_t from, to;
    uint32_t cycles; /* since the previous branch; 0: not measured */
    uint32_t flags;  /* the same for either byte order; see describe_branch() */
};

/* Names are those of the branches view; NULL is "not measured". */
struct branch_description {
    enum maybe mispredicted;
    bool in_transaction, aborted;
    const char *type, *speculation;
};

static inline size_t branch_count(const struct sample *sample)
{
    return sample->branches.count / BRANCH_WORDS;
}

uint32_t branch_flags_of_big_endian(uint64_t word);

static inline struct branch decode_branch(struct words entries, size_t index)
{
    uint64_t word = word_at(entries, index * BRANCH_WORDS + 2);
    return (struct branch){
        .from = word_at(entries, index * BRANCH_WORDS),
        .to = word_at(entries, index * BRANCH_WORDS + 1),
        .cycles = (uint32_t)bit_field(word, 4, 16, entries.big_endian),
        .flags = entries.big_endian ? branch_flags_of_big_endian(word)
                                    : (uint32_t)(bits_at(word, 0, 4) | bits_at(word, 20, 10) << 4),
    };
}

#define WRONG_PATH "wrong_path"

struct branch_description describe_branch(uint32_t flags);

/* AMD also records branches that were only speculated, and never ran. */
static inline bool branch_never_ran(uint32_t flags)
{
    return bits_at(flags, 8, 2) == 1;
}
