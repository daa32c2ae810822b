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
/* Whether an `inner` starts at this offset of `outer`, or is `outer` itself. A struct
 * also holds one that has just its first members, as C programs make headers with a macro. */
bool type_holds(const struct type *outer, uint64_t offset, const struct type *inner);
bool lies_past_members(const struct type *type, uint64_t offset);
/* Whether a whole number or pointer of that size starts there. */
bool starts_field(const struct type *type, uint64_t offset, uint64_t size);
/* The member at an offset of a library's class that holds a struct of the user's; or else, in a node, the one
 * that is there. */
const struct type_member *way_in(const struct type *type, uint64_t offset);
/* Steps through arrays and a library's classes to the user's own struct at an offset, as far as it gets. */
struct type *own_root(struct type *type, uint64_t *offset);
/* What the pointer that starts at this offset leads to. Those of a union that have a type must agree. */
struct pointee pointee_at(struct types *types, struct type *type, uint64_t offset);
