/* What the machine knows besides its state: DWARF's statements, memory, and what it has learnt. */
#include "code/machine.h"

#define CONFLICT UINT32_MAX

enum { WORD = 8, LOWEST_FIXED_ADDRESS = 0x200000, MOST_LABELS = 1 << 24 };

struct lesson {
    uint64_t symbol;
    struct known_value pointer; /* unset if two lessons disagreed */
};

/* Of two variables in one register, the one whose object holds the other's tells more. */
static uint32_t better_fact(const struct function_facts *facts, uint32_t held, uint32_t offered)
{
    if (!held || held == CONFLICT)
        return held ? held : offered;
    struct known_value a = facts->registers.items[held - 1].value;
    struct known_value b = facts->registers.items[offered - 1].value;
    if (same_type(a.type, b.type))
        return a.is_in_array || !b.is_in_array ? held : offered;
    return encloses(a, b) ? held : encloses(b, a) ? offered : CONFLICT;
}

static void spread_facts(struct machine *machine)
{
    const struct function *function = machine->function;
    size_t labels = 0;
    machine->stated = xcalloc(function->code.count, REGISTER_COUNT * sizeof *machine->stated);
    for (uint32_t id = 1; id <= machine->facts->registers.count && labels < MOST_LABELS; id++) {
        const struct register_fact *fact = &machine->facts->registers.items[id - 1];
        uint32_t before = 0;
        uint32_t after = id;
        for (size_t i = instruction_from(function, fact->range.start);
             i < function->code.count && function->code.items[i].address < fact->range.end; i++, labels++) {
            uint32_t *stated = &machine->stated[i * REGISTER_COUNT + fact->reg];
            after = *stated == before ? after : better_fact(machine->facts, *stated, id);
            before = *stated;
            *stated = after;
        }
    }
}

void machine_prepare(struct machine *machine)
{
    CLEANUP(interner_free) struct interner spills = {0};
    vec_each (in, &machine->function->code) {
        bool is_move = in->operation == OP_MOVE;
        machine->has_frame_pointer |= is_move && in->target.kind == OPERAND_REGISTER &&
                                      in->target.reg == RBP && in->source.kind == OPERAND_REGISTER &&
                                      in->source.reg == RSP;
        if (in->memory.is_written && in->memory.size == WORD &&
            (in->memory.base == RSP || in->memory.base == RBP))
            intern(&spills, int64_t, &in->memory.displacement, NULL);
    }
    machine->cells = REGISTER_COUNT + MIN(spills.count, MOST_SLOTS);
    spread_facts(machine);
}

void machine_free(struct machine *machine)
{
    free(machine->stated);
    interner_free(&machine->learnt);
    interner_free(&machine->results);
}

/* A symbol is made of a place, which is an instruction or after them a block's start, and a number there. */
uint32_t fresh_symbol(const struct machine *machine, unsigned which)
{
    return machine->at * SYMBOLS_PER_PLACE + which;
}

/* A cast in a later block may hold only on that path. */
static bool is_from_this_block(const struct machine *machine, uint32_t symbol)
{
    size_t place = symbol / SYMBOLS_PER_PLACE;
    size_t block = (size_t)(machine->block - machine->function->blocks.items);
    return (place >= machine->block->first && place < machine->block->end) ||
           place == machine->function->code.count + block;
}

void machine_learn(struct machine *machine, struct known_value value, struct known_value pointer)
{
    if (value.kind != KNOWN_NUMBER || value.step != 1 || !pointer.kind)
        return;
    pointer = subtract_values(pointer, constant_value(value.offset), 0);
    for (struct known_value *copy = machine->state; copy < machine->state + machine->cells; copy++)
        if (copy->kind == KNOWN_NUMBER && copy->step == 1 && copy->symbol == value.symbol)
            *copy = add_values(pointer, constant_value(copy->offset), 0);
    if (!machine->is_learning || !is_from_this_block(machine, value.symbol))
        return;
    bool is_new;
    struct lesson *lesson = intern_item(&machine->learnt, struct lesson, &(uint64_t){value.symbol}, &is_new);
    if (is_new || (lesson->pointer.kind && encloses(pointer, lesson->pointer)))
        lesson->pointer = pointer;
    else if (!encloses(lesson->pointer, pointer))
        lesson->pointer = (struct known_value){0};
}

struct known_value machine_recall(const struct machine *machine, struct known_value value)
{
    bool may_be_known = !machine->is_learning && value.kind == KNOWN_NUMBER && value.step == 1;
    uint32_t id = may_be_known ? intern_find(&machine->learnt, struct lesson, &(uint64_t){value.symbol}) : 0;
    const struct lesson *lesson = id ? interned(&machine->learnt, struct lesson, id) : NULL;
    return lesson && lesson->pointer.kind ? add_values(lesson->pointer, constant_value(value.offset), 0)
                                          : value;
}

/* Variables whose scopes are apart may share a slot, so one that is out of scope counts only if it is alone
 * there. */
static struct object frame_object_at(const struct machine *machine, uint64_t offset)
{
    uint64_t address = machine->function->code.items[machine->at].address;
    struct object found[2] = {0}; /* out of scope, and in it */
    bool is_shared = false;
    vec_each (fact, &machine->facts->frame) {
        bool is_in_scope = address >= fact->range.start && address < fact->range.end;
        struct known_value base =
            fact->reg == FRAME_ORIGIN ? (struct known_value){.kind = KNOWN_FRAME} : machine->state[fact->reg];
        uint64_t start = (uint64_t)base.offset + (uint64_t)fact->offset;
        if ((!is_in_scope && !fact->stays) || base.kind != KNOWN_FRAME || base.step ||
            offset - start >= fact->size)
            continue;
        struct object *best = &found[is_in_scope];
        is_shared |= best->type && !same_type(best->type, fact->type);
        if (!best->type || fact->type->size > best->type->size)
            *best = (struct object){fact->type, start - fact->skipped};
    }
    return found[true].type || is_shared ? found[true] : found[false];
}

struct known_value machine_pointer(struct machine *machine, struct known_value address)
{
    uint64_t offset = (uint64_t)address.offset;
    bool is_fixed = address.kind == KNOWN_NUMBER && machine->program->file->header.e_type == ET_EXEC &&
                    address.offset >= LOWEST_FIXED_ADDRESS;
    struct object object = address.kind == KNOWN_FRAME ? frame_object_at(machine, offset)
                           : address.kind == KNOWN_STATIC || is_fixed
                               ? static_object_at(machine->program, offset)
                           : address.kind == KNOWN_THREAD ? thread_object_at(machine->program, offset)
                                                          : (struct object){0};
    /* A step over the whole variable means that the code is at some array beside it. */
    if (!object.type || (address.step && object.type->kind != TYPE_ARRAY &&
                         (uint64_t)llabs(address.step) >= object.type->size))
        return address;
    struct known_value within = {
        .kind = KNOWN_NUMBER, .offset = (int64_t)(offset - object.start), .step = address.step};
    return add_values(pointer_value((struct pointee){object.type, false}), within, 0);
}

void machine_apply_facts(struct machine *machine)
{
    const uint32_t *stated = &machine->stated[(size_t)machine->at * REGISTER_COUNT];
    for (size_t reg = 0; reg < REGISTER_COUNT; reg++) {
        struct known_value *value = &machine->state[reg];
        if (!stated[reg] || stated[reg] == CONFLICT ||
            (reg == RBP && machine->has_frame_pointer && value->kind == KNOWN_FRAME))
            continue;
        struct known_value pointer = machine->facts->registers.items[stated[reg] - 1].value;
        if (value->type == pointer.type && value->offset == pointer.offset && !value->step &&
            value->is_in_array >= pointer.is_in_array)
            continue;
        machine_learn(machine, *value, pointer);
        *value = better_value(machine_pointer(machine, *value), pointer);
    }
}

struct known_value machine_address(struct machine *machine)
{
    const struct memory_operand *memory = &machine->function->code.items[machine->at].memory;
    uint32_t fresh = fresh_symbol(machine, REGISTER_COUNT);
    struct known_value address = constant_value(memory->displacement);
    address.kind = memory->base == FROM_IP ? KNOWN_STATIC : KNOWN_NUMBER;
    if (memory->base < REGISTER_COUNT)
        address = add_values(machine->state[memory->base], address, fresh);
    struct known_value index = memory->has_vector_index         ? unknown_value(fresh)
                               : memory->index < REGISTER_COUNT ? machine->state[memory->index]
                                                                : constant_value(0);
    address = add_values(address, multiply_value(index, MAX(memory->scale, 1), fresh + 1), fresh + 2);
    struct known_value thread = {.kind = KNOWN_THREAD,
                                 .offset = (int64_t)machine->program->thread_block_size};
    return memory->is_thread_local ? add_values(thread, address, fresh + 3) : address;
}

static struct known_value declared_at(struct machine *machine, struct known_value address)
{
    struct known_value pointer = machine_pointer(machine, address);
    uint64_t offset;
    return settle_pointer(pointer, &offset)
               ? pointer_value(pointee_at(machine->program->types, pointer.type, offset))
               : (struct known_value){0};
}

static struct known_value linked_value(const struct program *program, struct known_value address)
{
    /* The word at fs:0 holds its own address. */
    if (address.kind == KNOWN_THREAD && (uint64_t)address.offset == program->thread_block_size)
        return address;
    struct linked_slot slot =
        address.kind == KNOWN_STATIC ? slot_at(program, (uint64_t)address.offset) : (struct linked_slot){0};
    if (slot.kind == SLOT_THREAD_OFFSET)
        return constant_value((int64_t)(slot.value - program->thread_block_size));
    return (struct known_value){.kind = slot.kind == SLOT_ADDRESS ? KNOWN_STATIC : KNOWN_UNSET,
                                .offset = (int64_t)slot.value};
}

struct known_value machine_load(struct machine *machine, struct known_value address, uint32_t fresh)
{
    enum { NULL_PAGE = 4096 };
    if (!address.kind ||
        (is_constant(address) && (uint64_t)address.offset < NULL_PAGE)) /* this path is not taken */
        return (struct known_value){0};
    struct known_value held =
        address.step ? (struct known_value){0} : linked_value(machine->program, address);
    if (held.kind)
        return held;
    for (size_t i = 0; address.kind == KNOWN_FRAME && !address.step && i < machine->slot_count; i++)
        if (machine->slot_offsets[i] == address.offset)
            held = machine->state[REGISTER_COUNT + i];
    struct known_value declared = declared_at(machine, address);
    held = held.kind ? held : unknown_value(fresh);
    return declared.kind ? better_value(machine_pointer(machine, held), declared) : held;
}

void machine_store(struct machine *machine, struct known_value address, size_t size, struct known_value value)
{
    if (size == WORD && value.kind == KNOWN_NUMBER && value.step == 1)
        machine_learn(machine, value, declared_at(machine, address));
    if (address.kind != KNOWN_FRAME || address.step)
        return;
    bool is_tracked = false;
    for (size_t i = 0; i < machine->slot_count; i++) {
        uint64_t distance = (uint64_t)machine->slot_offsets[i] - (uint64_t)address.offset;
        is_tracked |= !distance;
        if (distance + WORD - 1 < size + WORD - 1)
            machine->state[REGISTER_COUNT + i] =
                !distance && size == WORD
                    ? value
                    : unknown_value(fresh_symbol(machine, 2 * REGISTER_COUNT + (unsigned)i));
    }
    if (!is_tracked && size == WORD && REGISTER_COUNT + machine->slot_count < machine->cells) {
        machine->state[REGISTER_COUNT + machine->slot_count] = value;
        machine->slot_offsets[machine->slot_count++] = address.offset;
    }
}
