/*
 * Finds the type and the offset that an instruction's memory operand points to.
 *
 * DWARF says which register holds which variable, but optimised code mostly works through values that are no
 * variable: `order->customer->name` loads the customer into a register that DWARF never mentions. So the
 * whole function is run on types in place of numbers (code/values.h):
 *
 *     mov  rax, [rdi+16]       DWARF: rdi is an `order *`. Its field at 16 is a `customer *`, and so is rax
 *     lea  rcx, [rsi+rsi*2]    rsi is any number, so rcx is a multiple of 3
 *     mov  eax, [rax+rcx*8+4]  a customer, plus a multiple of 24, plus 4
 *
 * Where paths meet, a register keeps what no path contradicts, and loops are run until nothing changes. A
 * value of unknown type, such as what malloc() returns, may get a type a little later, when it becomes a
 * variable or is stored in a field; and a pointer to a member may turn out to be into the struct around that.
 * This is noted, and the function is run once more with it.
 */
#pragma once

#include "code/machine.h"
#include "model/recording.h"

struct access_query {
    uint64_t address; /* of the instruction */
    uint32_t tag;     /* the caller's */
    bool is_measured; /* and so its pattern is wanted */
    bool is_hot;      /* it has enough of the samples to be worth a look at its callees */
    /* Filled in. */
    struct type *type; /* NULL: unknown */
    uint64_t offset;   /* within it */
    uint32_t anchor;   /* its name if it is no field, even with no type; see code/anchors.h */
    uint8_t size, class;
    bool is_in_frame; /* with no type: it is a spilled register, or some other word of the stack frame */
    bool is_merged;   /* so it has no one type; see is_merged_function() */
    struct pattern_row pattern;
    uint32_t region; /* see code/uses.h; 0 if its function was not analysed */
};

/* For qsort(): by address, and then by tag. */
int compare_queries(const void *a, const void *b);

/* What an instruction does with a struct: it touches some bytes, or hands a pointer to them to a callee. */
struct struct_use {
    const struct type *type;
    uint64_t offset, size;
    uint64_t callee;      /* its address; or 0 */
    uint32_t instruction; /* an index */
    uint8_t argument;     /* the register that is handed over; or NO_REGISTER */
};

struct struct_uses {
    struct struct_use *items;
    size_t count, capacity;
};

/* A pointer that a call hands over. */
struct argument {
    uint64_t return_address, callee;
    struct known_value value;
    uint8_t reg;
};

/* All zeros is empty. */
struct function_effects {
    struct struct_uses uses;
    VEC(struct argument) arguments; /* of direct calls, by rising address */
};

/* Answers the queries, which are sorted by address. `function` has its blocks. Fails if its values never
 * settle. */
bool follow_function(struct program *program, const struct function *function,
                     const struct function_facts *facts, struct access_query *queries, size_t count,
                     struct function_effects *effects);
