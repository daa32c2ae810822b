/*
 * How an instruction walks through memory, from one turn of its innermost loop to the next. Samples lie far
 * apart, so only the code can tell that; see code/turns.h.
 *
 * Two things are known only when it runs: a step that the loop holds in a register, and where the data lies
 * if the instruction overwrites its own address. The pattern says where a sample's registers have those.
 */
#pragma once

#include "code/loops.h"
#include "model/recording.h"

/* `factor` times a register, or times the word of the stack at a register plus `displacement`. */
struct step_source {
    int64_t displacement;
    int32_t factor;    /* 0: there is none */
    uint8_t reg, size; /* the size is 0 for the register itself */
};

struct pattern {
    struct pattern_row row;
    struct step_source step;
    struct memory_operand lead; /* see enum lead */
    uint8_t lead_kind;
};

/* Those of one function's loops that were asked about. All zeros has none. */
struct function_patterns {
    struct code_loops loops;
    struct interner known;
};

struct pattern pattern_at(struct function_patterns *patterns, const struct function *function,
                          uint64_t address);
void function_patterns_free(struct function_patterns *patterns);
