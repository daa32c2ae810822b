/* What the machine knows besides its state: DWARF's statements, memory, and what it has learnt. */
#include "code/machine.h"

#include "code/outer_types.h"

#define CONFLICT UINT32_MAX

enum { LOWEST_FIXED_ADDRESS = 0x200000, MOST_LABELS = 1 << 24 };

/* A cast may hold only on its own path, so a lesson is for one block. */
struct lesson {
    struct lesson_key {
        const struct type *before; /* NULL: it was a number */
        uint32_t symbol, block;
    } key;
    struct known_value pointer; /* unset if two lessons disagreed */
};

static bool reaches(struct known_value pointer, int64_t displacement)
{
    return (uint64_t)pointer.offset + (uint64_t)displacement < pointer.type->size;
}

/*
 * Of two variables in one register, the one whose object holds the other's tells more. Of two objects that
 * lie apart, as a header and its payload do, it is the one that the instruction reaches with `displacement`.
 */
static uint32_t better_fact(const struct function_facts *facts, uint32_t held, uint32_t offered,
                            int64_t displacement)
{
    if (!held || held == CONFLICT)
        return held ? held : offered;
    struct known_value a = facts->registers.items[held - 1].value;
    struct known_value b = facts->registers.items[offered - 1].value;
    if (!has_members(a.type) || !has_members(b.type))
        return has_members(b.type) || (is_raw(a.type) && b.type->kind == TYPE_POINTER) ? offered : held;
    if (same_type(a.type, b.type))
        return a.is_in_array || !b.is_in_array ? held : offered;
    if (encloses(a, b) || encloses(b, a))
        return encloses(a, b) ? held : offered;
    return reaches(a, displacement) == reaches(b, displacement) ? CONFLICT
           : reaches(a, displacement)                           ? held
                                                                : offered;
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
        int64_t reached = 0;
        for (size_t i = instruction_from(function, fact->range.start);
             i < function->code.count && function->code.items[i].address < fact->range.end; i++, labels++) {
            uint32_t *stated = &machine->stated[i * REGISTER_COUNT + fact->reg];
            const struct memory_operand *memory = &function->code.items[i].memory;
            int64_t displacement = memory->base == fact->reg ? memory->displacement : 0;
            after = *stated == before && displacement == reached
                        ? after
                        : better_fact(machine->facts, *stated, id, displacement);
            before = *stated;
            reached = displacement;
            *stated = after;
        }
    }
}

void machine_prepare(struct machine *machine)
{
    CLEANUP(interner_free) struct interner spills = {0};
    vec_each (in, &machine->function->code) {
        if (in->memory.is_written && in->memory.size == WORD &&
            (in->memory.base == STACK_POINTER || in->memory.base == FRAME_POINTER))
            intern(&spills, int64_t, &in->memory.displacement, NULL);
    }
    machine->cells = REGISTER_COUNT + MIN(spills.count, MOST_SLOTS);
    machine->has_lessons = xcalloc(machine->function->blocks.count, sizeof *machine->has_lessons);
    spread_facts(machine);
}

void machine_free(struct machine *machine)
{
    free(machine->stated);
    free(machine->has_lessons);
    interner_free(&machine->learnt);
    interner_free(&machine->frame_places);
    vec_free(&machine->covering);
    interner_free(&machine->results);
}

/* A symbol is made of a place, which is an instruction or after them a block's start, and a number there. */
uint32_t fresh_symbol(const struct machine *machine, unsigned which)
{
    return machine->at * SYMBOLS_PER_PLACE + which;
}

static bool tells_more(struct known_value pointer, struct known_value value)
{
    if (!pointer.kind || !value.symbol)
        return false;
    if (value.kind == KNOWN_NUMBER)
        return value.step == 1 && (has_members(pointer.type) || !value.offset);
    if (value.kind != KNOWN_POINTER || value.step || same_type(pointer.type, value.type))
        return false;
    if (is_raw(value.type))
        return has_members(pointer.type) || (value.type->is_void && !value.offset && !is_raw(pointer.type));
    value.is_in_array = false;
    return has_members(value.type) && pointer.type->size > value.type->size && encloses(pointer, value);
}

static bool is_copy(struct known_value copy, struct known_value value)
{
    return copy.symbol == value.symbol && copy.kind == value.kind && copy.type == value.type &&
           copy.step == value.step;
}

/* `pointer` is what the value would be with an offset of 0. */
static struct known_value retyped(struct known_value value, struct known_value pointer)
{
    pointer = add_values(pointer, constant_value(value.offset), 0);
    pointer.symbol = value.symbol;
    pointer.anchor = value.anchor ?: pointer.anchor;
    return pointer;
}

static struct lesson_key key_of(const struct machine *machine, struct known_value value)
{
    return (struct lesson_key){value.type, value.symbol,
                               (uint32_t)(machine->block - machine->function->blocks.items)};
}

void machine_learn(struct machine *machine, struct known_value value, struct known_value pointer)
{
    if (!tells_more(pointer, value))
        return;
    pointer = subtract_values(pointer, constant_value(value.offset), 0);
    for (struct known_value *copy = machine->state; copy < machine->state + machine->cells; copy++)
        if (is_copy(*copy, value))
            *copy = retyped(*copy, pointer);
    if (!machine->is_learning)
        return;
    bool is_new;
    struct lesson_key key = key_of(machine, value);
    struct lesson *lesson = intern_item(&machine->learnt, struct lesson, &key, &is_new);
    machine->has_lessons[key.block] = true;
    if (is_new || (lesson->pointer.kind && encloses(pointer, lesson->pointer)))
        lesson->pointer = pointer;
    else if (!encloses(lesson->pointer, pointer))
        lesson->pointer = (struct known_value){0};
}

/* Each lesson leads to a type that tells more, so they come to an end. */
struct known_value machine_recall(const struct machine *machine, struct known_value value)
{
    struct lesson_key key = key_of(machine, value);
    if (machine->is_learning || !machine->has_lessons[key.block] || !value.symbol ||
        value.step != (value.kind == KNOWN_NUMBER))
        return value;
    uint32_t id = intern_find(&machine->learnt, struct lesson, &key);
    const struct lesson *lesson = id ? interned(&machine->learnt, struct lesson, id) : NULL;
    return lesson && lesson->pointer.kind ? machine_recall(machine, retyped(value, lesson->pointer)) : value;
}

void machine_enter(struct machine *machine, size_t block)
{
    machine->block = &machine->function->blocks.items[block];
    for (size_t cell = 0; machine->has_lessons[block] && cell < machine->cells; cell++)
        machine->state[cell] = machine_recall(machine, machine->state[cell]);
}

struct frame_place {
    struct frame_key {
        int64_t offset, bases[3];
    } key;
    uint32_t first, end;
};

/* Where a fact's bytes start; INT64_MIN if its register is not known to point into the frame. */
static int64_t base_of(const struct machine *machine, uint8_t reg)
{
    struct known_value base =
        reg < REGISTER_COUNT ? machine->state[reg] : (struct known_value){.kind = KNOWN_FRAME};
    return base.kind == KNOWN_FRAME && !base.step ? base.offset : INT64_MIN;
}

static uint64_t start_of(const struct machine *machine, const struct frame_fact *fact)
{
    return (uint64_t)base_of(machine, fact->reg) + (uint64_t)fact->offset;
}

static struct frame_place facts_covering(struct machine *machine, uint64_t offset)
{
    const struct function_facts *facts = machine->facts;
    struct frame_key key = {(int64_t)offset,
                            {base_of(machine, STACK_POINTER), base_of(machine, FRAME_POINTER),
                             base_of(machine, facts->frame_base)}};
    bool is_new;
    struct frame_place *place = intern_item(&machine->frame_places, struct frame_place, &key, &is_new);
    if (!is_new)
        return *place;
    place->first = (uint32_t)machine->covering.count;
    for (uint32_t i = 0; i < facts->frame.count; i++)
        if (offset - start_of(machine, &facts->frame.items[i]) < facts->frame.items[i].size)
            vec_push(&machine->covering, i);
    place->end = (uint32_t)machine->covering.count;
    return *place;
}

/* Variables whose scopes are apart may share a slot, so one that is out of scope counts only if it is alone
 * there. */
static struct object frame_object_at(struct machine *machine, uint64_t offset)
{
    uint64_t address = machine->function->code.items[machine->at].address;
    struct object found[2] = {0}; /* out of scope, and in it */
    bool is_shared = false;
    for (struct frame_place place = facts_covering(machine, offset); place.first < place.end; place.first++) {
        const struct frame_fact *fact = &machine->facts->frame.items[machine->covering.items[place.first]];
        bool is_in_scope = address >= fact->range.start && address < fact->range.end;
        if (!is_in_scope && !fact->stays)
            continue;
        struct object *best = &found[is_in_scope];
        is_shared |= best->type && !same_type(best->type, fact->type);
        if (!best->type || fact->type->size > best->type->size)
            *best = (struct object){fact->type, start_of(machine, fact) - fact->skipped, fact->anchor};
    }
    return found[true].type || is_shared ? found[true] : found[false];
}

/* A hash table's pointer leads to its marks, and its entries lie before those. */
static struct known_value entry_or_mark(const struct types *types, struct known_value pointer)
{
    struct type *entry = pointer.anchor && pointer.offset < 0 && is_raw(pointer.type)
                             ? anchor_at(types, pointer.anchor)->before
                             : NULL;
    pointer.type = entry && entry->size && entry->kind != TYPE_ARRAY ? entry : pointer.type;
    return pointer;
}

struct known_value machine_pointer(struct machine *machine, struct known_value address)
{
    if (address.kind == KNOWN_POINTER)
        return entry_or_mark(machine->program->types, address);
    uint64_t offset = (uint64_t)address.offset;
    bool is_fixed = address.kind == KNOWN_NUMBER && machine->program->file->header.e_type != ET_DYN &&
                    offset >= LOWEST_FIXED_ADDRESS;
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
    return add_values(pointer_value((struct pointee){.type = object.type}, object.anchor), within, 0);
}

struct known_value machine_target(struct machine *machine, struct known_value address, uint64_t size)
{
    return widen_pointer(machine->facts, machine_pointer(machine, address), size);
}

static bool adds_nothing(struct known_value stated, struct known_value value)
{
    return value.type == stated.type && (value.anchor || !stated.anchor) &&
           (!has_members(stated.type) ||
            (value.offset == stated.offset && !value.step && value.is_in_array >= stated.is_in_array));
}

static bool is_payload(struct known_value followed, struct known_value stated)
{
    return followed.kind == KNOWN_POINTER && !has_members(stated.type) && followed.type->holds_own &&
           !followed.type->is_library && !followed.is_in_array && !followed.type->is_open_ended &&
           followed.offset == (int64_t)followed.type->size;
}

struct known_value machine_payload(struct machine *machine, struct known_value value,
                                   struct known_value bytes)
{
    if (bytes.kind != KNOWN_POINTER || !is_payload(value, bytes))
        return value;
    bytes.anchor = payload_anchor(machine->program->types, value.type);
    return bytes;
}

static struct known_value as_stated(struct machine *machine, struct known_value value,
                                    struct known_value stated)
{
    return better_value(machine_payload(machine, machine_pointer(machine, value), stated), stated);
}

void machine_apply_facts(struct machine *machine)
{
    const uint32_t *stated = &machine->stated[(size_t)machine->at * REGISTER_COUNT];
    for (size_t reg = 0; reg < REGISTER_COUNT; reg++) {
        struct known_value *value = &machine->state[reg];
        if (!stated[reg] || stated[reg] == CONFLICT ||
            (reg == FRAME_POINTER && machine->function->has_frame_pointer && value->kind == KNOWN_FRAME))
            continue;
        struct known_value pointer = machine->facts->registers.items[stated[reg] - 1].value;
        const struct types *types = machine->program->types;
        if (value->anchor && pointer.anchor && anchor_at(types, value->anchor)->is_inlined &&
            !anchor_at(types, pointer.anchor)->is_inlined)
            value->anchor = 0;
        if (adds_nothing(pointer, *value))
            continue;
        machine_learn(machine, *value, pointer);
        *value = as_stated(machine, *value, pointer);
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
    /* The kernel reaches a CPU's own variables from the instruction pointer too. */
    if (memory->is_thread_local && address.kind == KNOWN_STATIC)
        address.kind = KNOWN_NUMBER;
    return memory->is_thread_local ? add_values(thread, address, fresh + 3) : address;
}

static struct known_value declared_at(struct machine *machine, struct known_value address)
{
    struct known_value pointer = machine_target(machine, address, WORD);
    uint64_t offset;
    return settle_pointer(pointer, &offset)
               ? pointer_at(machine->program->types, pointer.type, offset, pointer.anchor)
               : (struct known_value){0};
}

static struct known_value linked_value(const struct program *program, struct known_value address)
{
    /* The word at fs:0 holds its own address. */
    if (address.kind == KNOWN_THREAD && (uint64_t)address.offset == program->thread_block_size &&
        !program->has_cpu_variables)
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
    if (address.kind != KNOWN_POINTER && address.kind != KNOWN_FRAME &&
        holds_cpu_offset(machine->program, (uint64_t)address.offset))
        return (struct known_value){.kind = KNOWN_THREAD};
    struct known_value held =
        address.step ? (struct known_value){0} : linked_value(machine->program, address);
    if (held.kind)
        return held;
    for (size_t i = 0; address.kind == KNOWN_FRAME && !address.step && i < machine->slot_count; i++)
        if (machine->slot_offsets[i] == address.offset)
            held = machine->state[REGISTER_COUNT + i];
    struct known_value declared = declared_at(machine, address);
    held = held.kind ? held : unknown_value(fresh);
    return declared.kind ? as_stated(machine, held, declared) : held;
}

void machine_store(struct machine *machine, struct known_value address, size_t size, struct known_value value)
{
    if (size == WORD &&
        (value.kind == KNOWN_NUMBER ? value.step == 1 : value.kind == KNOWN_POINTER && value.type->is_void))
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
