/* What each operation does to the machine's state. */
#include "code/machine.h"

/* Symbols of an instruction. Those before are for the registers, and for machine_address(). */
enum { OF_TARGET = REGISTER_COUNT + 4, OF_SOURCE, OF_RESULT, OF_SLOTS = 2 * REGISTER_COUNT };

static const struct instruction *current(const struct machine *machine)
{
    return &machine->function->code.items[machine->at];
}

/* The lower half of a pointer is just a number, but that of a number is taken for all of it. */
static struct known_value narrowed(struct known_value value, size_t size, uint32_t fresh)
{
    return size == WORD || !value.kind || (size == WORD / 2 && value.kind == KNOWN_NUMBER)
               ? value
               : unknown_value(fresh);
}

static struct known_value read_operand(struct machine *machine, struct operand operand, unsigned which)
{
    uint32_t fresh = fresh_symbol(machine, which);
    if (operand.kind == OPERAND_CONSTANT)
        return constant_value(current(machine)->constant);
    if (operand.kind == OPERAND_REGISTER)
        return narrowed(machine->state[operand.reg], operand.size, fresh);
    bool is_word = operand.kind == OPERAND_MEMORY && operand.size == WORD;
    return is_word ? machine_recall(machine, machine_load(machine, machine_address(machine), fresh))
                   : unknown_value(fresh);
}

static void write_operand(struct machine *machine, struct operand operand, struct known_value value)
{
    value = machine_recall(machine, narrowed(value, operand.size, fresh_symbol(machine, OF_RESULT)));
    if (operand.kind == OPERAND_REGISTER)
        machine->state[operand.reg] = value;
    else if (operand.kind == OPERAND_MEMORY)
        machine_store(machine, machine_address(machine), operand.size, value);
}

static void forget_registers(struct machine *machine, unsigned registers)
{
    for (; registers; registers &= registers - 1) {
        unsigned reg = (unsigned)__builtin_ctz(registers);
        machine->state[reg] = machine_recall(machine, unknown_value(fresh_symbol(machine, reg)));
    }
}

static void move_stack(struct machine *machine, int64_t bytes)
{
    machine->state[STACK_POINTER] = add_values(machine->state[STACK_POINTER], constant_value(bytes),
                                               fresh_symbol(machine, STACK_POINTER));
}

uint64_t machine_callee(const struct machine *machine)
{
    struct instruction jump = *current(machine);
    uint64_t address = (uint64_t)jump.constant;
    if (jump.target.kind == OPERAND_CONSTANT) {
        bool decodes = decode_instruction(bytes_at(machine->program->file, address), address, &jump);
        if (decodes && jump.operation <= OP_NOTHING && !jump.changes && !jump.has_memory) /* endbr64 */
            decodes = decode_instruction(bytes_at(machine->program->file, address + jump.length),
                                         address + jump.length, &jump);
        if (!decodes || jump.operation != OP_JUMP || !jump.has_memory)
            return address;
    }
    struct linked_slot slot = slot_at(machine->program, (uint64_t)jump.memory.displacement);
    return jump.has_memory && jump.memory.base == FROM_IP && slot.kind == SLOT_ADDRESS ? slot.value : 0;
}

/* gcc counts on that, and goes on with the result in place of its own pointer. */
static bool returns_first_argument(const char *function)
{
    function += starts_with(function, "__builtin_") ? strlen("__builtin_") : 0;
    return *function && has_word("memset memcpy memmove strcpy strncpy strcat", function);
}

static struct call_result declared_result(struct machine *machine)
{
    bool is_new;
    struct call_result *known =
        intern_item(&machine->results, struct call_result, &(uint64_t){machine->at}, &is_new);
    if (!is_new)
        return *known;
    Dwarf_Die callee;
    uint64_t next = current(machine)->address + current(machine)->length;
    if (find_callee(machine->facts, next, &callee) ||
        find_sole_function(machine->program, machine_callee(machine), &callee)) {
        known->value = result_of(machine->program->types, &callee);
        known->is_first_argument = returns_first_argument(dwarf_diename(&callee) ?: "");
    }
    return *known;
}

static struct known_value call_result(struct machine *machine)
{
    struct known_value argument = machine->state[FIRST_ARGUMENT];
    struct linked_slot slot = slot_at(machine->program, (uint64_t)argument.offset);
    if (argument.kind == KNOWN_STATIC && slot.kind == SLOT_THREAD_INDEX)
        return (struct known_value){.kind = KNOWN_THREAD, .offset = (int64_t)slot.value};
    struct call_result declared = declared_result(machine);
    struct known_value result = declared.value;
    /* A function that steps through a tree is declared on the nodes' base class. */
    bool is_step = result.kind && is_node(result.type) && argument.kind == KNOWN_POINTER &&
                   is_node(argument.type) && encloses(argument, result);
    return is_step || (declared.is_first_argument && argument.kind == KNOWN_POINTER) ? argument : result;
}

static void call(struct machine *machine)
{
    struct known_value result = call_result(machine);
    const struct dialect *dialect = &machine->facts->dialect;
    forget_registers(machine, dialect->changed_by_call);
    if (result.kind) {
        result.symbol = result.kind == KNOWN_POINTER ? fresh_symbol(machine, RESULT) : 0;
        machine->state[RESULT] = machine_recall(machine, result);
    }
    for (unsigned i = 0; i < machine->slot_count; i++)
        if (dialect->call_changes_frame || machine->escaped >> i & 1 ||
            is_constant(machine->state[REGISTER_COUNT + i]))
            machine->state[REGISTER_COUNT + i] = unknown_value(fresh_symbol(machine, OF_SLOTS + i));
}

static struct known_value take_address(struct machine *machine)
{
    struct known_value address = machine_address(machine);
    for (size_t i = 0; address.kind == KNOWN_FRAME && i < machine->slot_count; i++)
        machine->escaped |= (uint64_t)(machine->slot_offsets[i] == address.offset) << i;
    return address;
}

static struct known_value choose(struct machine *machine, struct known_value a, struct known_value b)
{
    uint32_t fresh = fresh_symbol(machine, OF_RESULT);
    return a.kind == b.kind ? join_values(a, b, fresh)
                            : join_values(machine_pointer(machine, a), machine_pointer(machine, b), fresh);
}

static struct known_value compute(struct machine *machine, const struct instruction *in)
{
    uint32_t fresh = fresh_symbol(machine, OF_RESULT);
    if (in->operation == OP_ADDRESS)
        return take_address(machine);
    struct known_value source = read_operand(machine, in->source, OF_SOURCE);
    if (in->operation == OP_MOVE || in->operation == OP_MULTIPLY)
        return multiply_value(source, in->operation == OP_MOVE ? 1 : in->constant, fresh);
    struct known_value target = read_operand(machine, in->target, OF_TARGET);
    switch (in->operation) {
    case OP_INVERT:
        return subtract_values(source, target, fresh);
    case OP_ADD:
        return add_values(target, source, fresh);
    case OP_SUBTRACT:
        return subtract_values(target, source, fresh);
    case OP_MASK:
        return mask_value(target, in->constant, fresh);
    case OP_SWAP:
        write_operand(machine, in->source, target);
        return source;
    default:
        return choose(machine, target, source);
    }
}

void machine_step(struct machine *machine)
{
    const struct instruction *in = current(machine);
    if (in->operation >= OP_MOVE && in->operation <= OP_SWAP) {
        write_operand(machine, in->target, compute(machine, in));
    } else if (in->operation == OP_PUSH) {
        move_stack(machine, -WORD);
    } else if (in->operation == OP_POP || in->operation == OP_LEAVE) {
        machine->state[STACK_POINTER] =
            machine->state[in->operation == OP_LEAVE ? FRAME_POINTER : STACK_POINTER];
        forget_registers(machine, in->changes & ~(1U << STACK_POINTER));
        move_stack(machine, WORD);
    } else if (in->operation == OP_CALL) {
        call(machine);
    } else if (in->operation == OP_RETURN) {
        machine_learn(machine, machine->state[RESULT], machine->facts->result);
    } else {
        if (in->has_memory && in->memory.is_written)
            machine_store(machine, machine_address(machine), in->memory.size,
                          unknown_value(fresh_symbol(machine, OF_RESULT)));
        forget_registers(machine, in->changes);
    }
}
