/* A sampled function's machine code and its lines, as they are kept for `annotate`. Names are ids in
 * TABLE_NAMES. */
#pragma once

#include "base/text.h"

/* The code from `offset` up to the next run is of one line. */
struct line_run {
    uint32_t offset, file, line;
    uint32_t site; /* the innermost inlined call, counted from 1; or 0 */
};

struct inlined_call {
    uint32_t outer; /* a lower site; 0: the function itself */
    uint32_t symbol;
};

/* All zeros is empty. */
struct function_code {
    struct text bytes;
    VEC(struct line_run) runs;
    VEC(struct inlined_call) sites;
};

static inline void function_code_free(struct function_code *code)
{
    vec_free(&code->bytes);
    vec_free(&code->runs);
    vec_free(&code->sites);
}
