/*
 * Works out which of a struct's members may move, and whether the result of moving them can be told.
 *
 * It can if placing the members by the usual rules gives the offsets and the size that DWARF states. That
 * fails for what DWARF leaves out: a packed struct, an unnamed bit-field, a member that is only declared.
 */
#pragma once

#include "code/types.h"

struct arrangement {
    enum freedom freedom;
    struct bounds front, alignment; /* see place_members() */
    struct member_order members;    /* in the source's order */
};

/* The members' names go to `texts`. */
void find_arrangement(const struct type *type, struct arena *texts, struct arrangement *arrangement);

/* NULL if DWARF does not tell. */
const char *defining_file(const struct type *type);
/* Whether it came with a compiler or a system, so that the user cannot change it. */
bool is_foreign_type(const struct type *type);
/* Where a class's own data ends, before any padding and virtual bases. */
uint64_t data_end_of(const struct type *type);
