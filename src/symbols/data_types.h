/* The layout of variables from DWARF, down to their fields. An array is one entry, however long it is. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"

/* Types are numbered from 1. The fields of one type do not overlap, and come in order. */
struct type_field {
    uint32_t type;
    uint32_t inner; /* 0: it has no parts */
    uint64_t start, size;
    uint64_t stride;  /* not 0 for an array's elements */
    const char *name; /* ".name"; empty for a base class or an anonymous member */
};

struct typed_variable {
    uint64_t address;
    uint32_t type; /* filled in; 0 if DWARF does not describe it */
};

struct data_layout {
    VEC(struct typed_variable) variables; /* sorted by address */
    VEC(struct type_field) fields;
    uint32_t type_count;
    struct arena names;
};

void find_data_types(Dwarf *dwarf, struct data_layout *layout);
void data_layout_free(struct data_layout *layout);
