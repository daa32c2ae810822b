/*
 * What depends on a unit's language and compiler: how calls treat registers, how arrays are ordered, and how
 * much of a struct's layout the programmer decides. A language that is not listed gets the careful answers.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

struct dialect {
    /* These two have a bit for each register. */
    uint16_t arguments;
    uint16_t changed_by_call;
    bool call_changes_frame; /* results come back in the caller's stack slots */

    int64_t first_index;
    bool is_column_major; /* an array's first index runs fastest */

    bool has_unique_names;        /* a qualified name means one class in the whole program */
    bool places_as_declared;      /* members lie in the source's order, each at its next aligned offset */
    bool declares_externs;        /* the variables of other units that it uses */
    bool may_not_track;           /* see code/untracked.h */
    bool derives_by_first_member; /* a pointer to a struct's first member is cast to one to the struct */
    bool always_casts_void;       /* an untyped pointer leads to an object of some type, not to a buffer */
    bool may_omit_alignments;     /* `alignas` may have left no trace in the DWARF */
};

/* That of the unit which holds the DIE. */
struct dialect dialect_of(Dwarf_Die *die);
