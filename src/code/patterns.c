#include "code/patterns.h"

enum { LONGEST_SPIN = 8 };

struct known_pattern {
    uint32_t instruction;
    struct pattern pattern;
};

static bool changes_operand(const struct instruction *in, const struct memory_operand *memory)
{
    return in->changes & (1U << memory->base | 1U << memory->index);
}

/* Compilers let a spin share its header with the loop around it, so it is told by its few instructions. */
static bool spins(const struct function *function, uint32_t index)
{
    const struct instruction *access = &function->code.items[index];
    for (uint32_t last = index + 1; last < MIN(function->code.count, index + LONGEST_SPIN); last++) {
        const struct instruction *jump = &function->code.items[last];
        bool is_direct = (jump->operation == OP_BRANCH || jump->operation == OP_JUMP) &&
                         jump->target.kind == OPERAND_CONSTANT;
        uint32_t first = is_direct ? instruction_at(function, (uint64_t)jump->constant) : NO_INDEX;
        if (first > index || last - first >= LONGEST_SPIN)
            continue;
        bool only_waits = !access->memory.is_written || access->operation == OP_SWAP;
        bool pauses = false;
        for (const struct instruction *in = &function->code.items[first]; in < jump; in++) {
            pauses |= in->is_pause;
            only_waits &= !changes_operand(in, &access->memory) &&
                          (in == access || (!in->has_memory && (in->operation == OP_MOVE || !in->changes) &&
                                            in->operation != OP_CALL));
        }
        if (pauses || (only_waits && !access->reads_more))
            return true;
    }
    return false;
}

/* The most parts into which a step can be cut so that each has accesses at the same places. */
static int64_t count_copies(const struct interner *places, int64_t step)
{
    for (int64_t copies = places->count; copies > 1; copies--) {
        bool repeats = step % copies == 0;
        for (uint32_t id = 1; repeats && id <= places->count; id++)
            repeats = intern_find(places, int64_t,
                                  &(int64_t){(*interned(places, int64_t, id) + step / copies) % step});
        if (repeats)
            return copies;
    }
    return 1;
}

/* An unrolled or vectorised loop takes long steps, with several accesses in each. */
static int64_t true_step(const struct turn *turn, const struct turn_access *access, bool *is_dense)
{
    const struct instruction *code = turn->function->code.items;
    const struct memory_operand *own = &code[access->instruction].memory;
    int64_t length = llabs(access->address.growth.constant);
    CLEANUP(interner_free) struct interner places = {0};
    int64_t bytes = 0;
    vec_each (other, &turn->accesses) {
        const struct memory_operand *memory = &code[other->instruction].memory;
        bool is_summed = same_terms(access->address.value, other->address.value);
        bool is_new = false;
        int64_t apart = (int64_t)(is_summed ? (uint64_t)other->address.value.constant -
                                                  (uint64_t)access->address.value.constant
                                            : (uint64_t)memory->displacement - (uint64_t)own->displacement);
        if (is_summed || (memory->base == own->base && memory->index == own->index))
            intern(&places, int64_t, &(int64_t){(apart % length + length) % length}, &is_new);
        bytes += is_new ? memory->size : 0;
    }
    *is_dense = 2 * bytes > length;
    return access->address.growth.constant /
           (*is_dense && bytes != (int64_t)places.count * own->size ? 1 : count_copies(&places, length));
}

static struct run_time_sum at_run_time(const struct turn *turn, struct sum sum)
{
    struct run_time_sum found = {.constant = (int32_t)sum.constant, .is_known = sum.is_known};
    for (size_t i = 0; i < MOST_TERMS && sum.factors[i]; i++) {
        uint8_t cell = sum.cells[i];
        if (cell == SOME_CONSTANT)
            return (struct run_time_sum){0};
        const struct memory_operand *word = &turn->words[cell];
        found.terms[i] = cell < REGISTER_COUNT ? (struct run_time_term){0, sum.factors[i], cell, 0}
                                               : (struct run_time_term){word->displacement, sum.factors[i],
                                                                        word->base, word->size};
    }
    return found;
}

static void describe_steps(const struct turn *turn, const struct turn_access *access, struct pattern *pattern)
{
    struct sum growth = access->address.growth;
    bool is_dense = false;
    pattern->row.kind = PATTERN_STRIDED;
    if (!growth.factors[0] && growth.constant == (int32_t)growth.constant) {
        pattern->row.step = (uint64_t)true_step(turn, access, &is_dense);
        pattern->row.kind = is_dense ? PATTERN_SEQUENTIAL : pattern_of_step(pattern->row.step);
    } else {
        pattern->step = at_run_time(turn, growth);
    }
}

static void describe_end(const struct turn *turn, const struct turn_access *access, struct pattern *pattern)
{
    const struct instruction *code = turn->function->code.items;
    struct sum growth = access->address.growth;
    pattern->to_end = at_run_time(turn, turn->to_end.value);
    pattern->pace = at_run_time(turn, turn->to_end.growth);
    vec_each (other, &turn->accesses)
        pattern->copies +=
            code[other->instruction].memory.is_written == code[access->instruction].memory.is_written &&
            (growth.is_known ? is_same_sum(growth, other->address.growth) : other->address.feeder != 0);
}

/* A register that was last set to a small number or a product holds no pointer. */
static bool holds_offset(const struct function *function, uint32_t index, uint8_t reg)
{
    enum { SMALL = 4096 };
    const struct instruction *in = &function->code.items[index];
    while (in > function->code.items && !(in->changes >> reg & 1))
        in--;
    return in->changes >> reg & 1 &&
           (in->operation == OP_MULTIPLY || (in->operation == OP_ADDRESS && in->memory.base == NO_REGISTER) ||
            (in->operation == OP_MOVE && in->source.kind == OPERAND_CONSTANT &&
             (uint64_t)in->constant < SMALL));
}

/* As in `rows[i][column]`, where each turn loads the next row's pointer. NO_REGISTER if it is not so. */
static uint8_t column_register(const struct turn *turn, const struct turn_access *access)
{
    const struct instruction *code = turn->function->code.items;
    const struct memory_operand *memory = &code[access->instruction].memory;
    vec_each (feeder, &turn->accesses) {
        const struct instruction *in = &code[feeder->instruction];
        if (feeder->instruction + 1 != access->address.feeder || !feeder->address.growth.is_known ||
            in->operation != OP_MOVE || in->memory.size != WORD)
            continue;
        uint8_t column = in->target.reg == memory->base                          ? memory->index
                         : in->target.reg == memory->index && memory->scale <= 1 ? memory->base
                                                                                 : NO_REGISTER;
        if (column < REGISTER_COUNT && !(turn->changed >> column & 1) &&
            (memory->scale > 1 || holds_offset(turn->function, access->instruction, column)))
            return column;
    }
    return NO_REGISTER;
}

/* Without a scale, either register may hold the array. It is the one that the loop leaves alone. */
static uint8_t array_register(const struct turn *turn, const struct instruction *in)
{
    const struct memory_operand *memory = &in->memory;
    if (memory->base >= REGISTER_COUNT || memory->index == NO_REGISTER)
        return NO_REGISTER;
    uint64_t changed = memory->scale > 1 ? in->changes | 1U << memory->index : turn->changed;
    return !(changed >> memory->base & 1)    ? memory->base
           : !(changed >> memory->index & 1) ? memory->index
                                             : NO_REGISTER;
}

/* Code that is not optimised keeps each pointer in its frame. */
static bool was_just_reloaded(const struct function *function, const struct instruction *in)
{
    const struct instruction *load = in - (in > function->code.items);
    return load < in && load->operation == OP_MOVE && load->source.kind == OPERAND_MEMORY &&
           load->memory.size == WORD && load->memory.index == NO_REGISTER &&
           (load->memory.base == STACK_POINTER ||
            (load->memory.base == FRAME_POINTER && function->has_frame_pointer)) &&
           load->target.reg == in->memory.base && in->memory.index == NO_REGISTER;
}

/* Whether a chasing access's operand, once it has run, is the next node's. */
static bool loads_next(const struct turn *turn, const struct turn_access *access)
{
    const struct instruction *in = &turn->function->code.items[access->instruction];
    if (in->operation != OP_MOVE || in->target.kind != OPERAND_REGISTER)
        return false;
    return in->memory.index == NO_REGISTER ? in->memory.size == WORD
                                           : in->target.reg == in->memory.index && !access->address.feeder &&
                                                 !(turn->changed >> in->memory.base & 1);
}

/* A feeder's registers may have moved on by a step, which is no matter for where its array lies. */
static void choose_lead(const struct turn *turn, const struct turn_access *access, struct pattern *pattern)
{
    const struct instruction *in = &turn->function->code.items[access->instruction];
    const struct memory_operand *memory = &in->memory;
    pattern->lead = *memory;
    if (pattern->row.kind == PATTERN_ACROSS_ROWS) {
        pattern->lead = (struct memory_operand){0, NO_REGISTER, column_register(turn, access),
                                                .scale = MAX(memory->scale, 1)};
        pattern->lead_kind = LEAD_COLUMN;
    } else if (pattern->row.kind >= PATTERN_CHASING && was_just_reloaded(turn->function, in)) {
        pattern->lead = in[-1].memory;
        pattern->lead_kind = LEAD_NEXT;
        pattern->is_lead_stored = true;
    } else if (pattern->row.kind == PATTERN_CHASING && loads_next(turn, access)) {
        pattern->lead_kind = LEAD_NEXT;
    } else if (access->twin != NO_REGISTER && array_register(turn, in) == NO_REGISTER) {
        pattern->lead = (struct memory_operand){0, access->twin, NO_REGISTER, .scale = 0};
        pattern->lead_kind = LEAD_TWIN;
    } else if (array_register(turn, in) != NO_REGISTER) {
        pattern->lead.base = array_register(turn, in);
        pattern->lead.index = NO_REGISTER;
        pattern->lead_kind = LEAD_ARRAY;
    } else if (access->address.feeder && access->address.feeder <= access->instruction) {
        const struct instruction *feeder = &turn->function->code.items[access->address.feeder - 1];
        bool survives = true;
        for (const struct instruction *later = feeder; later <= in; later++)
            survives &= !changes_operand(later, &feeder->memory) ||
                        (later->operation == OP_ADD && later->source.kind == OPERAND_CONSTANT);
        pattern->lead = feeder->memory;
        pattern->lead_kind = survives ? LEAD_FEEDER : LEAD_NONE;
    }
}

static struct pattern pattern_of(const struct turn *turn, const struct turn_access *access)
{
    const struct turn_value *address = &access->address;
    struct pattern pattern = {.row.reach = access->most_index};
    if (address->inputs & turn->chased)
        pattern.row.kind = PATTERN_CHASING;
    else if (turn->header == NO_INDEX)
        pattern.row.kind = PATTERN_UNKNOWN;
    else if (is_zero(address->growth))
        pattern.row.kind = spins(turn->function, access->instruction) ? PATTERN_SPINNING : PATTERN_FIXED;
    else if (address->growth.is_known)
        describe_steps(turn, access, &pattern);
    else
        pattern.row.kind =
            column_register(turn, access) == NO_REGISTER ? PATTERN_SCATTERED : PATTERN_ACROSS_ROWS;
    if (goes_down_column(&pattern.row))
        describe_end(turn, access, &pattern);
    choose_lead(turn, access, &pattern);
    return pattern;
}

static bool calls_itself(const struct function *function)
{
    vec_each (in, &function->code)
        if (in->operation == OP_CALL && (uint64_t)in->constant == entry_of(function))
            return true;
    return false;
}

static void add_loop(struct function_patterns *patterns, const struct function *function, uint32_t header)
{
    CLEANUP(turn_free) struct turn turn = {function, &patterns->loops, header, .length = 0};
    if ((header == NO_INDEX && !calls_itself(function)) || !run_turn(&turn))
        return;
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    vec_each (block, &turn.blocks) {
        first = MIN(first, function->blocks.items[*block].first);
        last = MAX(last, function->blocks.items[*block].end - 1);
    }
    vec_each (access, &turn.accesses) {
        if (patterns->loops.header.items[block_of(function, access->instruction)] != header)
            continue;
        struct pattern pattern = pattern_of(&turn, access);
        uint64_t address = function->code.items[access->instruction].address;
        pattern.row.before = (uint32_t)(address - function->code.items[first].address);
        pattern.row.after = (uint32_t)(function->code.items[last].address - address);
        pattern.row.length = (uint32_t)turn.length;
        intern_item(&patterns->known, struct known_pattern, &access->instruction, NULL)->pattern = pattern;
    }
}

struct pattern pattern_at(struct function_patterns *patterns, const struct function *function,
                          uint64_t address)
{
    uint32_t index = function->blocks.count ? instruction_at(function, address) : NO_INDEX;
    if (index == NO_INDEX)
        return (struct pattern){0};
    if (!patterns->loops.order.count)
        find_loops(&patterns->loops, function);
    bool is_new;
    uint32_t id = intern(&patterns->known, struct known_pattern, &index, &is_new);
    if (is_new)
        add_loop(patterns, function, patterns->loops.header.items[block_of(function, index)]);
    return interned(&patterns->known, struct known_pattern, id)->pattern;
}

void function_patterns_free(struct function_patterns *patterns)
{
    code_loops_free(&patterns->loops);
    interner_free(&patterns->known);
}
