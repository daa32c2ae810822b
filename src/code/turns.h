/*
 * Runs one turn of a loop on symbols, to see how its values change from one turn to the next.
 *
 * A cell is a register, or a word of memory whose address the loop does not change. The first run gives each
 * cell's value at the end of a turn as a sum of those at its start:
 *
 *     add %r8, %rax            rax becomes rax + r8, and r8 stays: so rax grows by r8 in each turn
 *     mov 8(%rdi), %rdi        rdi becomes something that was loaded through rdi: so it is chased
 *
 * The second run starts with that knowledge, and so tells by how much each address grows.
 */
#pragma once

#include "code/loops.h"

enum { MOST_TURN_CELLS = 40, MOST_TERMS = 3, SOME_CONSTANT = MOST_TURN_CELLS };

/* A constant plus multiples of cells. The cell SOME_CONSTANT stands for any value that the loop does not
 * change. */
struct sum {
    int64_t constant;
    int32_t factors[MOST_TERMS]; /* 0: unused */
    uint8_t cells[MOST_TERMS];
    bool is_known;
};

struct turn_value {
    struct sum value;  /* in the cells as the turn found them */
    struct sum growth; /* from turn to turn, in cells that do not change */
    /* A bit for each cell that it depends on at all, and through a load. */
    uint64_t inputs, loaded;
    uint32_t most;   /* it is no larger; 0: unknown */
    uint32_t feeder; /* one more than the index of the load that it comes from; or 0 */
};

struct turn_access {
    uint32_t instruction;
    struct turn_value address;
    uint32_t most_index; /* in bytes; 0: unknown */
    uint8_t twin; /* a register that grows as the address does, and outlasts the access; or NO_REGISTER */
};

/* The caller sets the first three, and the rest starts as zeros. */
struct turn {
    const struct function *function;
    const struct code_loops *loops;
    uint32_t header; /* NO_INDEX: the whole function, whose calls of itself start the next turn */

    struct id_map blocks;
    size_t length;                                /* in instructions */
    struct memory_operand words[MOST_TURN_CELLS]; /* of the cells past the registers */
    size_t cell_count;
    uint64_t changed, chased; /* a bit for each cell */
    VEC(struct turn_access) accesses;
    struct turn_value to_end; /* the loop is left when this gets to 0; its growth may be unknown */
};

/* Fails if the loop is too long to be worth it. */
bool run_turn(struct turn *turn);
void turn_free(struct turn *turn);

static inline bool is_zero(struct sum sum)
{
    return sum.is_known && !sum.constant && !sum.factors[0];
}

bool same_terms(struct sum a, struct sum b);

static inline bool is_same_sum(struct sum a, struct sum b)
{
    return same_terms(a, b) && a.constant == b.constant;
}
