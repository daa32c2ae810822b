/* A function's loops. Each has one header, which the jumps that start another turn lead back to. */
#pragma once

#include "base/intern.h"
#include "code/function.h"

/* All zeros has none. Its arrays are by block. */
struct code_loops {
    struct id_map order;  /* the reachable blocks, each before those it leads to but for jumps back */
    struct id_map header; /* of the innermost loop around it; a header's is itself. Or NO_INDEX */
    struct id_map outer;  /* of a header: that of the next loop out, or NO_INDEX */
};

void find_loops(struct code_loops *loops, const struct function *function);
bool is_in_loop(const struct code_loops *loops, uint32_t block, uint32_t header);
void code_loops_free(struct code_loops *loops);
