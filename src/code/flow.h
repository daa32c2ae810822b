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
 * variable or is stored in a field. That is noted, and the function is run once more with it.
 */
#pragma once

#include "code/machine.h"

struct access_query {
    uint64_t address; /* of the instruction */
    uint32_t tag;     /* the caller's */
    /* Filled in. */
    struct type *type; /* NULL: unknown */
    uint64_t offset;   /* within it */
    uint8_t size, class;
    bool is_in_frame; /* with no type: it is a spilled register, or some other word of the stack frame */
    bool is_merged;   /* so it has no one type; see is_merged_function() */
    uint32_t region;  /* see code/uses.h; 0 if its function was not analysed */
};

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

/*
 * Answers the queries, which are sorted by address, and lists the uses of all its instructions. `function`
 * has its blocks. Fails if its values never settle.
 */
bool follow_function(struct program *program, const struct function *function,
                     const struct function_facts *facts, struct access_query *queries, size_t count,
                     struct struct_uses *uses);
