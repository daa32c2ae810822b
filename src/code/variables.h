/*
 * What DWARF states about one function: which register or stack slot holds which variable, and when; and what
 * its calls return. Only what is or holds a pointer, a struct or an array is kept.
 */
#pragma once

#include "code/dialects.h"
#include "code/instructions.h"
#include "code/values.h"

/* Stands for the stack pointer as it was before the call. */
enum { FRAME_ORIGIN = FROM_IP + 1 };

struct code_range {
    uint64_t start, end;
};

/* While the code is in `range`, the register holds `value`. */
struct register_fact {
    struct code_range range;
    struct known_value value;
    uint8_t reg;
    bool is_parameter;
    int line; /* of the declaration; 0 if it has a list of locations */
};

/* While the code is in `range`, `size` bytes of a variable, from `skipped` on, lie at a register plus
 * `offset`. */
struct frame_fact {
    struct code_range range;
    struct type *type;
    int64_t offset;
    uint64_t skipped, size;
    uint32_t anchor;
    uint8_t reg;
    bool stays; /* it has no other place, so it is there outside the range too, unless another is */
};

struct call_fact {
    uint64_t return_address;
    Dwarf_Die callee;
};

/* All zeros but `types` is empty. */
struct function_facts {
    struct types *types;
    struct dialect dialect;
    uint8_t frame_base; /* a register, FRAME_ORIGIN or NO_REGISTER */
    int64_t frame_base_offset;
    VEC(struct register_fact) registers;
    VEC(struct frame_fact) frame;
    struct interner calls; /* of struct call_fact */
    struct known_value result;
    struct interner
        mentioned; /* of struct type *: the structs that its variables point to, with a place or not */
    struct known_value arguments[REGISTER_COUNT]; /* what its callers agree on; see code/analysis.h */
    Dwarf_CU *unit;
    bool has_lists; /* of locations */
};

void read_function_facts(struct function_facts *facts, Dwarf_Die *function);
/* Adds what one location expression says of a variable. */
void add_location(struct function_facts *facts, struct frame_fact variable, const Dwarf_Op *ops,
                  size_t count);
bool find_callee(const struct function_facts *facts, uint64_t return_address, Dwarf_Die *callee);
/* What a function leaves in rax; unset if that is no pointer of a known type. */
struct known_value result_of(struct types *types, Dwarf_Die *function);
void function_facts_free(struct function_facts *facts);
