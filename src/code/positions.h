/*
 * What lies at a position in a type.
 *
 * Code that walks an array does not tell the very byte, but an offset and a step: the byte is the offset plus
 * some multiple of the step. That still tells the field if the step is a whole number of elements.
 */
#pragma once

#include "code/library_types.h"

/* Whether the offset lies within the type, and the step (0: none) leads only to the like in other elements.
 */
bool is_in_one_field(const struct type *type, uint64_t offset, uint64_t step);
/* Whether an `inner` starts at this offset of `outer`, or is `outer` itself. */
bool type_holds(const struct type *outer, uint64_t offset, const struct type *inner);
/* What the pointer that starts at this offset leads to. A union's pointers must agree. */
struct pointee pointee_at(struct types *types, struct type *type, uint64_t offset);
