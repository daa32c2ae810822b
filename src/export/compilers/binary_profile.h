/* What BOLT and llvm-profgen both need: the branches and the straight-line ranges of one binary. */
#pragma once

#include "base/intern.h"
#include "query/select/selection.h"

/* Stands for any address in other code. */
#define ELSEWHERE UINT64_MAX

/* Where addresses count from. */
enum address_base {
    BASE_OF_ELF,  /* as the binary's own headers do; needs the binary */
    BASE_OF_TEXT, /* from the first page of the executable segment */
};

struct jump_key {
    uint64_t from, to;
    uint64_t after_other_function; /* of a range: 1 if a call or a return led to it; only for BOLT */
};

/* A taken branch, or a range from its first instruction to its last. */
struct jump {
    struct jump_key key;
    uint64_t count, mispredicted;
};

struct jumps {
    struct jump *items;
    size_t count, capacity;
};

/* Sorted, with each key once. All zeros is empty. */
struct binary_profile {
    struct jumps branches, ranges;
};

#define AUTO_BINARY_PROFILE CLEANUP(binary_profile_free) struct binary_profile

/* The question's --dso must name one build of one binary. */
MUST_USE struct error *binary_profile_load(struct binary_profile *profile, const struct question *question,
                                           enum address_base base);
void binary_profile_free(struct binary_profile *profile);
