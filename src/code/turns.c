#include "code/turns.h"

enum { LONGEST_TURN = 1500, MOST_ROUNDS = 4 };

struct state {
    bool is_reached;
    struct turn_value cells[MOST_TURN_CELLS];
};

struct running {
    struct turn *turn;
    struct interner places; /* of the turn's blocks, in `states` */
    struct state *states;   /* at each block's start, and then at the turn's end */
    struct state now;
    bool has_changed;
};

static struct sum constant_sum(int64_t constant)
{
    return (struct sum){constant, .is_known = true};
}

static struct sum cell_sum(size_t cell)
{
    return (struct sum){0, {1}, {(uint8_t)cell}, true};
}

bool same_terms(struct sum a, struct sum b)
{
    return a.is_known && b.is_known && memcmp(a.factors, b.factors, sizeof a.factors) == 0 &&
           memcmp(a.cells, b.cells, sizeof a.cells) == 0;
}

/* Terms come by rising cell. */
static struct sum add_times(struct sum a, struct sum b, int64_t factor)
{
    enum { NONE = UINT8_MAX };
    struct sum sum = constant_sum((int64_t)((uint64_t)a.constant + (uint64_t)b.constant * (uint64_t)factor));
    sum.is_known = a.is_known && b.is_known && factor == (int32_t)factor;
    for (size_t i = 0, j = 0, count = 0; sum.is_known;) {
        uint8_t left = i < MOST_TERMS && a.factors[i] ? a.cells[i] : NONE;
        uint8_t right = j < MOST_TERMS && b.factors[j] ? b.cells[j] : NONE;
        uint8_t cell = MIN(left, right);
        if (cell == NONE)
            return sum;
        int64_t total = (left == cell ? a.factors[i++] : 0) + (right == cell ? b.factors[j++] * factor : 0);
        total = cell == SOME_CONSTANT ? 1 : total;
        sum.is_known = total == (int32_t)total && (!total || count < MOST_TERMS);
        if (total && sum.is_known) {
            sum.cells[count] = cell;
            sum.factors[count++] = (int32_t)total;
        }
    }
    return (struct sum){0};
}

static struct turn_value constant(int64_t number)
{
    return (struct turn_value){constant_sum(number), constant_sum(0),
                               .most = number > 0 && number < INT32_MAX ? (uint32_t)number : 0};
}

/* The result of any operation on the two. */
static struct turn_value mixed(struct turn_value a, struct turn_value b)
{
    bool stays = is_zero(a.growth) && is_zero(b.growth);
    return (struct turn_value){stays ? cell_sum(SOME_CONSTANT) : (struct sum){0},
                               stays ? constant_sum(0) : (struct sum){0},
                               a.inputs | b.inputs,
                               a.loaded | b.loaded,
                               0,
                               MAX(a.feeder, b.feeder)};
}

static struct turn_value plus(struct turn_value a, struct turn_value b, int64_t factor)
{
    struct turn_value sum = mixed(a, b);
    struct sum value = add_times(a.value, b.value, factor);
    sum.value = value.is_known ? value : sum.value;
    sum.growth = add_times(a.growth, b.growth, factor);
    uint64_t most = is_zero(a.value) && factor > 0 && factor < INT32_MAX ? b.most * (uint64_t)factor : 0;
    sum.most = most < INT32_MAX ? (uint32_t)most : 0;
    return sum;
}

static struct turn_value times(struct turn_value a, struct turn_value b)
{
    if (is_zero(a.growth) && !is_zero(b.growth))
        return times(b, a);
    struct turn_value product = mixed(a, b);
    if (is_zero(b.growth) && a.growth.is_known && !is_zero(a.growth))
        product.growth = a.growth.factors[0] ? cell_sum(SOME_CONSTANT)
                                             : add_times(constant_sum(0), b.value, a.growth.constant);
    return product;
}

/* A pointer that moves on by different amounts on two paths still moves on. */
static struct turn_value joined(struct turn_value a, struct turn_value b, bool is_inner_loop)
{
    bool is_alike = same_terms(a.value, b.value) &&
                    (a.value.constant == b.value.constant || (!is_inner_loop && a.value.factors[0]));
    struct sum further =
        (uint64_t)llabs(a.value.constant >> 1) >= (uint64_t)llabs(b.value.constant >> 1) && a.value.constant
            ? a.value
            : b.value;
    bool grows_alike = is_same_sum(a.growth, b.growth);
    return (struct turn_value){is_alike ? further : (struct sum){0},
                               grows_alike && (is_alike || !a.value.is_known) ? a.growth : (struct sum){0},
                               a.inputs | b.inputs,
                               a.loaded | b.loaded,
                               a.most && b.most ? MAX(a.most, b.most) : 0,
                               a.feeder == b.feeder ? a.feeder : 0};
}

/* 0 if the operand is no cell. */
static size_t cell_of(const struct turn *turn, const struct memory_operand *memory)
{
    for (size_t cell = REGISTER_COUNT; memory->index == NO_REGISTER && cell < turn->cell_count; cell++)
        if (turn->words[cell].base == memory->base && turn->words[cell].displacement == memory->displacement)
            return cell;
    return 0;
}

static struct turn_value address_of(const struct running *r, const struct memory_operand *memory)
{
    struct turn_value address = constant(memory->displacement);
    if (memory->base < REGISTER_COUNT)
        address = plus(address, r->now.cells[memory->base], 1);
    if (memory->index < REGISTER_COUNT)
        address = plus(address, r->now.cells[memory->index], MAX(memory->scale, 1));
    return memory->has_vector_index ? mixed(address, (struct turn_value){0}) : address;
}

static struct turn_value load(const struct running *r, const struct instruction *in)
{
    size_t cell = cell_of(r->turn, &in->memory);
    if (cell)
        return r->now.cells[cell];
    struct turn_value value = mixed(address_of(r, &in->memory), constant(0));
    value.loaded |= value.inputs;
    value.feeder = is_zero(value.growth) ? 0 : (uint32_t)(in - r->turn->function->code.items) + 1;
    return value;
}

static struct turn_value read(const struct running *r, const struct instruction *in, struct operand operand)
{
    return operand.kind == OPERAND_CONSTANT   ? constant(in->constant)
           : operand.kind == OPERAND_REGISTER ? r->now.cells[operand.reg]
           : operand.kind == OPERAND_MEMORY   ? load(r, in)
                                              : (struct turn_value){0};
}

static struct turn_value mix_of(const struct running *r, const struct instruction *in, unsigned registers)
{
    struct turn_value value = in->reads_more ? (struct turn_value){0} : constant(0);
    for (; registers; registers &= registers - 1)
        value = mixed(value, r->now.cells[__builtin_ctz(registers)]);
    return in->has_memory && in->operation != OP_NOTHING ? mixed(value, load(r, in)) : mixed(value, value);
}

static struct turn_value result_of(const struct running *r, const struct instruction *in)
{
    struct turn_value result;
    switch (in->operation) {
    case OP_MOVE:
        return read(r, in, in->source);
    case OP_ADDRESS:
        return address_of(r, &in->memory);
    case OP_ADD:
    case OP_SUBTRACT:
        return plus(read(r, in, in->target), read(r, in, in->source), in->operation == OP_ADD ? 1 : -1);
    case OP_MULTIPLY:
        return plus(constant(0), read(r, in, in->source), in->constant);
    case OP_CHOOSE:
        return joined(read(r, in, in->target), read(r, in, in->source), false);
    default:
        result = in->is_product ? times(read(r, in, in->target), read(r, in, in->source))
                                : mix_of(r, in, in->reads);
        result.most = in->operation == OP_MASK ? constant(in->constant).most : in->most;
        return result;
    }
}

static void pass_on(struct running *r, struct state *into, bool is_inner_loop)
{
    for (size_t cell = 0; cell < r->turn->cell_count; cell++) {
        struct turn_value held = into->cells[cell];
        struct turn_value value =
            into->is_reached ? joined(held, r->now.cells[cell], is_inner_loop) : r->now.cells[cell];
        r->has_changed |=
            is_inner_loop && (value.value.is_known != held.value.is_known || value.loaded != held.loaded ||
                              value.inputs != held.inputs || value.growth.is_known != held.growth.is_known);
        into->cells[cell] = value;
    }
    into->is_reached = true;
}

/* A callee may load its result through its first argument, as an iterator's does. */
static void call(struct running *r, const struct instruction *in)
{
    const struct turn *turn = r->turn;
    if (turn->header == NO_INDEX && (uint64_t)in->constant == entry_of(turn->function))
        pass_on(r, &r->states[turn->blocks.count], false);
    struct turn_value first = r->now.cells[FIRST_ARGUMENT];
    r->now.cells[RESULT] = (struct turn_value){.inputs = first.inputs, .loaded = first.inputs | first.loaded};
}

static uint8_t twin_of(const struct running *r, const struct instruction *in, struct sum growth)
{
    for (uint8_t reg = 0; reg < REGISTER_COUNT && !is_zero(growth); reg++)
        if (!(in->changes >> reg & 1) && is_same_sum(r->now.cells[reg].growth, growth))
            return reg;
    return NO_REGISTER;
}

static void step(struct running *r, uint32_t index)
{
    const struct instruction *in = &r->turn->function->code.items[index];
    if (in->has_memory && in->memory.is_only_access) {
        bool has_index = in->memory.index < REGISTER_COUNT;
        uint32_t most =
            has_index ? plus(constant(0), r->now.cells[in->memory.index], MAX(in->memory.scale, 1)).most : 0;
        bool has_fixed_base =
            in->memory.base >= REGISTER_COUNT || is_zero(r->now.cells[in->memory.base].growth);
        struct turn_value address = address_of(r, &in->memory);
        vec_push(&r->turn->accesses, (struct turn_access){index, address, has_fixed_base ? most : 0,
                                                          twin_of(r, in, address.growth)});
    }
    size_t cell = in->has_memory && in->memory.is_written ? cell_of(r->turn, &in->memory) : 0;
    unsigned changes = in->changes & ~(1U << STACK_POINTER) & UINT16_MAX;
    if (in->operation == OP_CALL)
        call(r, in);
    if (!cell && !changes)
        return;
    struct turn_value result = result_of(r, in);
    for (; changes; changes &= changes - 1)
        r->now.cells[__builtin_ctz(changes)] = result;
    if (cell)
        r->now.cells[cell] = result;
}

/* Of several ways out, the last mostly counts the turns, and the others check bounds. */
static void note_exit(struct running *r, const struct block *block, const struct instruction *in)
{
    bool leaves = in[1].operation == OP_BRANCH && !(intern_find(&r->places, uint32_t, &block->next[0]) &&
                                                    intern_find(&r->places, uint32_t, &block->next[1]));
    if (!leaves || !(in->is_compare || in->operation == OP_ADD || in->operation == OP_SUBTRACT))
        return;
    struct turn_value tested =
        plus(read(r, in, in->target), read(r, in, in->source), in->operation == OP_ADD ? 1 : -1);
    if (tested.growth.is_known && !is_zero(tested.growth))
        r->turn->to_end = tested;
}

static void run_block(struct running *r, size_t place)
{
    struct turn *turn = r->turn;
    const struct block *block = &turn->function->blocks.items[turn->blocks.items[place]];
    r->now = r->states[place];
    for (uint32_t at = block->first; r->now.is_reached && at < block->end; at++) {
        if (at + 2 == block->end)
            note_exit(r, block, &turn->function->code.items[at]);
        step(r, at);
    }
    for (const uint32_t *next = block->next; r->now.is_reached && next < block->next + LENGTH(block->next);
         next++) {
        uint32_t id = intern_find(&r->places, uint32_t, next);
        if (id)
            pass_on(r, &r->states[*next == turn->header ? turn->blocks.count : id - 1],
                    *next != turn->header && id - 1 <= place);
    }
}

/* What a cell gains in a turn, if that is the same in each. */
static struct sum growth_of(const struct turn *turn, size_t cell, const struct state *end)
{
    if (!(turn->changed >> cell & 1))
        return constant_sum(0);
    struct sum growth =
        end->is_reached ? add_times(end->cells[cell].value, cell_sum(cell), -1) : (struct sum){0};
    for (size_t i = 0; i < MOST_TERMS; i++)
        if (growth.factors[i] && turn->changed >> growth.cells[i] & 1)
            return (struct sum){0};
    return growth;
}

/* `end` is how an earlier run ended, and is replaced. */
static void run(struct running *r, struct state *end)
{
    struct turn *turn = r->turn;
    for (size_t place = 0; place <= turn->blocks.count; place++)
        r->states[place].is_reached = !place;
    for (size_t cell = 0; cell < turn->cell_count; cell++)
        r->states->cells[cell] =
            (struct turn_value){cell_sum(cell), growth_of(turn, cell, end), .inputs = UINT64_C(1) << cell};
    r->has_changed = true;
    for (int round = 0; r->has_changed && round < MOST_ROUNDS; round++) {
        r->has_changed = false;
        turn->accesses.count = 0;
        turn->to_end = (struct turn_value){0};
        for (size_t place = 0; place < turn->blocks.count; place++)
            run_block(r, place);
    }
    *end = r->states[turn->blocks.count];
}

#define turn_each(in, turn)                                                                                  \
    vec_each (block_, &(turn)->blocks)                                                                       \
        for (const struct instruction *(in) =                                                                \
                 (turn)->function->code.items + (turn)->function->blocks.items[*block_].first;               \
             (in) < (turn)->function->code.items + (turn)->function->blocks.items[*block_].end; (in)++)

/* The words that are written go first, since there may be no room for all. */
static void choose_cells(struct turn *turn)
{
    turn_each(in, turn) turn->changed |=
        (in->changes | (in->operation == OP_CALL ? 1U << RESULT : 0)) & ~(1U << STACK_POINTER) & UINT16_MAX;
    turn->cell_count = REGISTER_COUNT;
    for (int is_written = 1; is_written >= 0; is_written--) {
        turn_each(in, turn)
        {
            const struct memory_operand *memory = &in->memory;
            bool is_fixed = memory->index == NO_REGISTER &&
                            (memory->base >= REGISTER_COUNT || !(turn->changed >> memory->base & 1) ||
                             (memory->base == FRAME_POINTER && turn->function->has_frame_pointer));
            if (!in->has_memory || !memory->is_only_access || !is_fixed || memory->is_written != is_written ||
                cell_of(turn, memory) || turn->cell_count == MOST_TURN_CELLS)
                continue;
            turn->changed |= (uint64_t)is_written << turn->cell_count;
            turn->words[turn->cell_count++] = *memory;
        }
    }
}

/* A cell is chased if it is loaded through itself, or through a cell that takes its value a turn later. */
static uint64_t find_chased(const struct turn *turn, const struct state *end)
{
    uint64_t chased = 0;
    for (size_t a = 0; end->is_reached && a < turn->cell_count; a++)
        for (size_t b = 0; b < turn->cell_count; b++)
            if (end->cells[a].loaded >> b & 1 && end->cells[b].inputs >> a & 1 &&
                !growth_of(turn, a, end).is_known)
                chased |= UINT64_C(1) << a | UINT64_C(1) << b;
    return chased & (turn->header == NO_INDEX ? ARGUMENTS : turn->changed);
}

static void running_free(struct running *r)
{
    interner_free(&r->places);
    free(r->states);
}

bool run_turn(struct turn *turn)
{
    CLEANUP(running_free) struct running r = {.turn = turn};
    const struct function *function = turn->function;
    vec_each (block, &turn->loops->order) {
        bool is_whole = turn->header == NO_INDEX && (turn->blocks.count || *block == function->entry);
        if (!is_whole && (turn->header == NO_INDEX || !is_in_loop(turn->loops, *block, turn->header)))
            continue;
        vec_push(&turn->blocks, *block);
        intern(&r.places, uint32_t, block, NULL);
        turn->length += function->blocks.items[*block].end - function->blocks.items[*block].first;
    }
    if (turn->length > LONGEST_TURN)
        return false;
    choose_cells(turn);
    r.states = xmalloc((turn->blocks.count + 1) * sizeof *r.states);
    struct state end = {0};
    run(&r, &end);
    turn->chased = find_chased(turn, &end);
    run(&r, &end);
    return true;
}

void turn_free(struct turn *turn)
{
    vec_free(&turn->blocks);
    vec_free(&turn->accesses);
}
