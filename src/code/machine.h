/*
 * Runs instructions on values that are only partly known. For this folder only; code/flow.h tells the whole.
 *
 * A state is an array of values: the registers, and then the stack slots that the function spills to.
 */
#pragma once

#include "code/function.h"
#include "code/program.h"
#include "code/variables.h"

enum { MOST_SLOTS = 64, MOST_CELLS = REGISTER_COUNT + MOST_SLOTS, SYMBOLS_PER_PLACE = 128 };

struct call_result {
    uint64_t instruction;
    struct known_value value;
    bool is_first_argument;
};

/* The caller sets the first three, and the rest starts as zeros. */
struct machine {
    struct program *program;
    const struct function *function;
    const struct function_facts *facts;

    size_t cells;     /* of a state */
    uint32_t *stated; /* by instruction and register: one more than the index of a register fact, or 0 */
    int64_t slot_offsets[MOST_SLOTS];
    size_t slot_count;
    uint64_t escaped;        /* a bit for each slot whose address was taken */
    struct interner results; /* of struct call_result */
    struct interner
        frame_places; /* the frame facts that may cover each place that was asked for, in `covering` */
    struct id_map covering;
    bool is_learning;
    struct interner learnt; /* the types that symbols turned out to have */
    bool *has_lessons;      /* by block */

    /* Where it stands. */
    const struct block *block;
    uint32_t at;
    struct known_value state[MOST_CELLS];
};

void machine_prepare(struct machine *machine);
void machine_free(struct machine *machine);

/* The name of an unknown value that a block starts with. */
static inline uint32_t symbol_at_start(const struct machine *machine, size_t block, size_t cell)
{
    return (uint32_t)((machine->function->code.count + block) * SYMBOLS_PER_PLACE + cell);
}

/* Starts on a block, whose state is in place. */
void machine_enter(struct machine *machine, size_t block);
/* What was learnt of a value in the block at hand, or else the value itself. */
struct known_value machine_recall(const struct machine *machine, struct known_value value);
/* An address in the stack, in static data or in thread-local data as a pointer into its variable, if there is
 * one. */
struct known_value machine_pointer(struct machine *machine, struct known_value address);

/* A pointer just past a struct, where `bytes` is to be its like, as one into the payload; any other as it is.
 */
struct known_value machine_payload(struct machine *machine, struct known_value value,
                                   struct known_value bytes);
/* As machine_pointer(), for an access of so many bytes, which may show that the pointer is into some outer
 * struct. */
struct known_value machine_target(struct machine *machine, struct known_value address, uint64_t size);

/* These are about the instruction `at`, and come in this order. */
void machine_apply_facts(struct machine *machine);
struct known_value machine_address(struct machine *machine);
/* Where a call or a jump goes, also through a stub or the global offset table; 0 if that is unknown. */
uint64_t machine_callee(const struct machine *machine);
void machine_step(struct machine *machine);

/* For machine_step(). */
uint32_t fresh_symbol(const struct machine *machine, unsigned which);
struct known_value machine_load(struct machine *machine, struct known_value address, uint32_t fresh);
void machine_store(struct machine *machine, struct known_value address, size_t size,
                   struct known_value value);
/* Notes that a value, and so each copy of it, is this pointer, if that tells more. */
void machine_learn(struct machine *machine, struct known_value value, struct known_value pointer);
