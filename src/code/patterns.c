#include "code/patterns.h"

#include "code/turns.h"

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

static void describe_steps(const struct turn *turn, const struct turn_access *access, struct pattern *pattern)
{
    struct sum growth = access->address.growth;
    bool is_dense = false;
    pattern->row.kind = PATTERN_STRIDED;
    if (!growth.factors[0] && growth.constant == (int32_t)growth.constant) {
        pattern->row.step = (uint64_t)true_step(turn, access, &is_dense);
        pattern->row.kind = is_dense ? PATTERN_SEQUENTIAL : pattern_of_step(pattern->row.step);
    } else if (!growth.factors[1] && !growth.constant && growth.cells[0] != SOME_CONSTANT) {
        const struct memory_operand *word = &turn->words[growth.cells[0]];
        pattern->step =
            growth.cells[0] < REGISTER_COUNT
                ? (struct step_source){0, growth.factors[0], growth.cells[0], 0}
                : (struct step_source){word->displacement, growth.factors[0], word->base, word->size};
    }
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

/* A feeder's registers may have moved on by a step, which is no matter for where its array lies. */
static void choose_lead(const struct turn *turn, const struct turn_access *access, struct pattern *pattern)
{
    const struct instruction *in = &turn->function->code.items[access->instruction];
    const struct memory_operand *memory = &in->memory;
    pattern->lead = *memory;
    if (pattern->row.kind == PATTERN_CHASING && in->operation == OP_MOVE &&
        in->target.kind == OPERAND_REGISTER &&
        (memory->index != NO_REGISTER ? in->target.reg == memory->index && access->address.feeder == 0 &&
                                            !(turn->changed >> memory->base & 1)
                                      : memory->size == WORD)) {
        pattern->lead_kind = LEAD_NEXT;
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
        pattern.row.kind = PATTERN_SCATTERED;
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
