/* Copies the code of the functions that samples or branches lay in, with the line of each instruction. */
#pragma once

#include "model/function_code.h"
#include "symbols/resolver.h"

struct sampled_function {
    uint32_t name; /* this and the names in `code` are ids in the resolution's `names` */
    uint64_t address, offset;
    struct function_code code;
};

/* All zeros is empty. */
struct sampled_functions {
    VEC(struct sampled_function) list; /* by rising address */
    bool is_readable;                  /* the binary itself is there, and of a known machine */
};

/*
 * After resolve_code(). It adds a query for each of their instructions to the resolution, so that one walk
 * through DWARF answers them too, and so it goes before resolve_lines().
 */
void copy_sampled_functions(struct resolution *resolution, struct sampled_functions *functions);
/* After resolve_lines(): takes those queries out again. */
void take_function_lines(struct resolution *resolution, struct sampled_functions *functions);
void sampled_functions_free(struct sampled_functions *functions);
