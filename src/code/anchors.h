/*
 * Names data that has no fields of its own, after what leads to it.
 *
 * A number in a buffer is nobody's field, but the pointer to the buffer came from somewhere. That place is
 * its anchor, and it stays with the pointer through copies and arithmetic:
 *
 *     table->buckets[i]        table.buckets[*]       a field points to it; a std::vector counts as a pointer
 *     rows[i][j]               rows[*][*]             a static variable holds the pointers
 *     (char *)(header + 1)     header.(payload)[*]    it follows a struct
 *     b[k], in multiply()      multiply::b[*]         only a local variable is known to point to it
 */
#pragma once

#include "code/positions.h"

enum anchor_kind { ANCHOR_STATIC, ANCHOR_FIELD, ANCHOR_PAYLOAD, ANCHOR_LOCAL };

/* They go by ids, of which 0 is none. */
struct anchor {
    const char *function, *variable; /* as the binary spells them */
    struct type *holder;             /* of the field or the payload */
    uint64_t offset;                 /* of the field */
    struct type *before;             /* see struct pointee */
    uint32_t indexes;                /* how many `[*]` follow */
    uint16_t kind;
    bool is_inlined; /* the variable is an inlined function's, so one of the function around it is the better
                        name */
    bool is_raw;     /* it was declared as bytes, so it holds whatever they are cast to */
};

/* That of a variable's own bytes, from its `variable` and, unless it is static, its `function`. */
uint32_t variable_anchor(struct types *types, const struct type *type, struct anchor anchor);
uint32_t payload_anchor(struct types *types, struct type *header);
/* That of what a pointer leads to, which lies at `offset` of an object that has the anchor `outer`. */
uint32_t pointee_anchor(struct types *types, struct type *object, uint64_t offset, uint32_t outer,
                        struct pointee pointee);

static inline const struct anchor *anchor_at(const struct types *types, uint32_t id)
{
    return interned(&types->anchors, struct anchor, id);
}
