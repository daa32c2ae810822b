/*
 * How an instruction walks through memory, from one turn of its innermost loop to the next. Samples lie far
 * apart, so only the code can tell that; see code/turns.h.
 *
 * Three things are known only when it runs: a step that the loop holds in a register, how many turns are
 * left, and where the data lies if the instruction overwrites its own address. The pattern says where a
 * sample's registers have those.
 */
#pragma once

#include "code/turns.h"
#include "model/recording.h"

/* `factor` times a register, or times the word of the stack at a register plus `displacement`. */
struct run_time_term {
    int64_t displacement;
    int32_t factor;    /* 0: there is none */
    uint8_t reg, size; /* the size is 0 for the register itself */
};

struct run_time_sum {
    struct run_time_term terms[MOST_TERMS];
    int32_t constant;
    bool is_known;
};

struct pattern {
    struct pattern_row row;
    struct run_time_sum step;         /* unless the row has it */
    struct run_time_sum to_end, pace; /* the one over the other is the number of turns that are left */
    uint32_t copies;                  /* of the access in a turn, where the loop was unrolled */
    struct memory_operand lead;       /* see enum lead */
    uint8_t lead_kind;
    bool is_lead_stored; /* `lead` is a word of the stack, which holds it */
};

/* Those of one function's loops that were asked about. All zeros has none. */
struct function_patterns {
    struct code_loops loops;
    struct interner known;
};

struct pattern pattern_at(struct function_patterns *patterns, const struct function *function,
                          uint64_t address);
void function_patterns_free(struct function_patterns *patterns);
