#include "symbols/unwind_expression.h"

#include <dwarf.h>

enum { STACK_DEPTH = 16 };

struct machine {
    const struct unwind_state *state;
    uint64_t values[STACK_DEPTH];
    size_t depth;
    bool failed;
};

bool read_stack(const struct unwind_state *state, uint64_t address, uint64_t *value)
{
    struct cursor stack = state->stack;
    cursor_take(&stack, address - state->stack_address);
    *value = state->word_size == 8 ? cursor_u64(&stack) : cursor_u32(&stack);
    return !stack.overrun;
}

static void push(struct machine *machine, uint64_t value)
{
    machine->failed |= machine->depth == STACK_DEPTH;
    if (!machine->failed)
        machine->values[machine->depth++] = value;
}

static uint64_t pop(struct machine *machine)
{
    machine->failed |= machine->depth == 0;
    return machine->failed ? 0 : machine->values[--machine->depth];
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    machine->failed |= number >= MAX_REGISTERS || !(machine->state->known >> number & 1);
    if (!machine->failed)
        push(machine, machine->state->registers[number] + offset);
}

static void apply_binary(struct machine *machine, uint8_t atom)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    const struct {
        uint8_t atom;
        uint64_t result;
    } results[] = {
        {DW_OP_plus, left + right},
        {DW_OP_minus, left - right},
        {DW_OP_mul, left * right},
        {DW_OP_and, left & right},
        {DW_OP_or, left | right},
        {DW_OP_shl, left << right % 64},
        {DW_OP_shr, left >> right % 64},
        {DW_OP_ge, (int64_t)left >= (int64_t)right},
        {DW_OP_lt, (int64_t)left < (int64_t)right},
        {DW_OP_drop, left},
    };
    for (size_t i = 0; i < LENGTH(results); i++) {
        if (results[i].atom == atom) {
            push(machine, results[i].result);
            return;
        }
    }
    machine->failed = true;
}

static void apply(struct machine *machine, const Dwarf_Op *op, uint64_t cfa)
{
    uint64_t loaded;
    if (op->atom == DW_OP_call_frame_cfa) {
        push(machine, cfa);
    } else if (op->atom == DW_OP_plus_uconst) {
        push(machine, pop(machine) + op->number);
    } else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
        push_register(machine, op->number, op->atom == DW_OP_bregx ? op->number2 : 0);
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        push_register(machine, (uint64_t)op->atom - DW_OP_breg0, op->number);
    } else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        push(machine, (uint64_t)op->atom - DW_OP_lit0);
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        push(machine, op->number);
    } else if (op->atom == DW_OP_deref) {
        bool readable = read_stack(machine->state, pop(machine), &loaded);
        machine->failed |= !readable;
        push(machine, loaded);
    } else if (op->atom != DW_OP_stack_value) {
        apply_binary(machine, op->atom);
    }
}

bool evaluate(struct expression expression, const struct unwind_state *state, uint64_t cfa, uint64_t *result,
              bool *is_value)
{
    struct machine machine = {.state = state};
    *is_value = false;
    for (size_t i = 0; i < expression.count && !machine.failed; i++) {
        apply(&machine, &expression.ops[i], cfa);
        *is_value = expression.ops[i].atom == DW_OP_stack_value || expression.ops[i].atom == DW_OP_regx;
    }
    *result = pop(&machine);
    return !machine.failed;
}
