/* The part of DWARF's expression language that call-frame information uses. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/unwind.h"

struct expression {
    const Dwarf_Op *ops;
    size_t count;
};

/* Fails outside the copy of the stack. */
bool read_stack(const struct unwind_state *state, uint64_t address, uint64_t *value);
/* `is_value` tells whether the result is the value itself, rather than its address. */
bool evaluate(struct expression expression, const struct unwind_state *state, uint64_t cfa, uint64_t *result,
              bool *is_value);
