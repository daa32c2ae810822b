/*
 * What is known of the value in a register, without running the code.
 *
 * Every value is a start, plus `offset`, plus an unknown multiple of `step`. The start is zero for a number,
 * and otherwise something whose layout may be known. In `&order->lines[i].price`, with lines of 12
 * bytes from 32 on and the price at 8, it is a pointer to an order with the offset 40 and the step 12.
 *
 * A number's unknown factor has a name, its `symbol`, which says where the code got it. So 8x - x is known to
 * be 7x, which is how compilers multiply; and what is learnt later about x holds for all its copies. A
 * pointer has a symbol for the same reason: when one copy is cast to the object around it, they all point
 * into that.
 */
#pragma once

#include "code/anchors.h"

enum known_kind {
    KNOWN_UNSET, /* no path has led here yet */
    KNOWN_NUMBER,
    KNOWN_POINTER, /* from an object of `type` */
    KNOWN_FRAME,   /* from the stack pointer as it was before the call */
    KNOWN_STATIC,  /* from the binary's address 0 */
    KNOWN_THREAD,  /* from the start of the binary's thread-local block */
};

struct known_value {
    struct type *type;
    int64_t offset;
    int32_t step;
    uint32_t symbol; /* of a number that has a step, or of a pointer; 0: it has no copies */
    uint32_t anchor; /* of a pointer; see code/anchors.h */
    enum known_kind kind : 8;
    bool is_in_array; /* a pointer may be whole objects further, besides its step */
    bool is_mixed;    /* an unknown number that is a pointer of one type on some paths, and of another on
                             others */
};

static inline struct known_value constant_value(int64_t constant)
{
    return (struct known_value){.kind = KNOWN_NUMBER, .offset = constant};
}

static inline struct known_value unknown_value(uint32_t symbol)
{
    return (struct known_value){.kind = KNOWN_NUMBER, .step = 1, .symbol = symbol};
}

static inline bool is_constant(struct known_value value)
{
    return value.kind == KNOWN_NUMBER && !value.step;
}

static inline bool is_null(struct known_value value)
{
    return is_constant(value) && !value.offset;
}

static inline bool same_value(struct known_value a, struct known_value b)
{
    return a.kind == b.kind && a.type == b.type && a.offset == b.offset && a.step == b.step &&
           a.symbol == b.symbol && a.anchor == b.anchor && a.is_in_array == b.is_in_array &&
           a.is_mixed == b.is_mixed;
}

/* KNOWN_UNSET if the pointee is unknown. */
struct known_value pointer_value(struct pointee pointee, uint32_t anchor);
/* The pointer that lies at an offset of an object, whose anchor is given; unset if there is none. */
struct known_value pointer_at(struct types *types, struct type *object, uint64_t offset, uint32_t anchor);
/* Where a pointer points in its type. Fails if that is outside it, or may be in different fields. */
bool settle_pointer(struct known_value pointer, uint64_t *offset);

/* In each of these, a result that has an unknown factor of its own gets the symbol `fresh`. */
struct known_value add_values(struct known_value a, struct known_value b, uint32_t fresh);
struct known_value subtract_values(struct known_value a, struct known_value b, uint32_t fresh);
struct known_value multiply_value(struct known_value value, int64_t factor, uint32_t fresh);
struct known_value mask_value(struct known_value value, int64_t mask, uint32_t fresh);
/* What holds for both, where two paths meet. */
struct known_value join_values(struct known_value a, struct known_value b, uint32_t fresh);

/* Whether the pointer `outer` tells all that the pointer `inner` does, since its object holds the other's. */
bool encloses(struct known_value outer, struct known_value inner);
/* The better of what the code showed and what a variable's type states. `stated` is a pointer, or unset. The
 * first anchor stays, since it is the closest to where the data belongs. */
struct known_value better_value(struct known_value followed, struct known_value stated);
