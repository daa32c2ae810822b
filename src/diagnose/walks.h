/*
 * The findings that come from how a loop walks through memory.
 *
 * A walk is the accesses of one function to one kind of data in one pattern (code/patterns.h). Time at an
 * access does not show that it missed the cache, so each kind of finding also asks how much data the walk
 * uses.
 */
#pragma once

#include "diagnose/findings.h"
#include "query/engine/working_set.h"

/* In pages. No recording tells a TLB's size, and this is twice that of the largest. */
enum { PAST_TLB = 8192 };

struct walk {
    struct evidence *evidence;
    const struct picks *accesses;
    const struct observation *typical; /* of its heaviest instruction */
    struct pattern_row pattern;        /* of that */
    uint64_t stride;                   /* the step's length; 0: unknown */
    uint64_t turns;                    /* about so many has each run of a strided loop; 0: unknown */
    const struct type_row *type;       /* the struct that it touches; or NULL */
    const char *name;                  /* of its data, as a sentence has it */
    unsigned container;                /* IN_TREE, IN_HASH_TABLE or IN_LIST, if it is one's nodes; or 0 */
    struct working_set set;
    bool is_bounded;  /* no address is known, and `set` is all of the array */
    bool is_in_order; /* its addresses rise or fall steadily, whatever the code looks like */
    double missing;   /* the part of its weight that goes past L2, as far as is known */
};

/* Each says whether the walk has its ailment. The first that does gets to describe it, and may claim more. */
struct ailment {
    const char *kind;
    bool (*is_in)(const struct walk *walk);
    struct error *(*describe)(const struct walk *walk, struct finding *finding);
};

extern const struct ailment small_pages, sparse_struct, set_conflict, large_stride, pointer_chase,
    scattered_access;

static inline bool is_irregular(const struct walk *walk)
{
    return walk->pattern.kind == PATTERN_SCATTERED || walk->pattern.kind == PATTERN_UNKNOWN;
}

/* Whether it misses, and uses so many bytes or more. */
bool outgrows(const struct walk *walk, uint64_t bytes);
/* The function that holds a sample's instruction, whatever was inlined into it. */
struct own_line holder_of(const struct evidence *evidence, const struct observation *sample);
/* Adds a sentence on its working set and the caches, with a space before it. */
void add_working_set(const struct walk *walk, struct text *text);
