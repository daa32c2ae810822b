#include "code/flow.h"

/* Values settle in a few rounds. Code on which they do not gets no answer. */
enum { MOST_ROUNDS = 64 };

enum block_mark { UNREACHED, CHANGED, DONE, SEALED };

/* After the function's own blocks come two that stand for wherever its indirect jumps go. */
enum { WITHOUT_FRAME, WITH_FRAME, HUBS };

struct flow {
    struct machine machine;
    size_t block_count;
    struct known_value *states; /* at each block's start */
    uint8_t *marks;
    struct access_query *queries, *queries_end;
    struct function_effects *effects; /* NULL until the values have settled */
};

int compare_queries(const void *a, const void *b)
{
    const struct access_query *left = a;
    const struct access_query *right = b;
    return COMPARE(left->address, right->address) ?: COMPARE(left->tag, right->tag);
}

static struct known_value *state_of(const struct flow *flow, size_t block)
{
    return flow->states + block * flow->machine.cells;
}

static struct known_value join_cell(struct flow *flow, size_t block, size_t cell)
{
    struct machine *machine = &flow->machine;
    struct known_value held = state_of(flow, block)[cell];
    struct known_value offered = machine->state[cell];
    /* They can differ only after a call that does not return. */
    if (cell == STACK_POINTER && held.kind == KNOWN_FRAME)
        return held;
    if (held.kind != offered.kind && (held.kind == KNOWN_POINTER || offered.kind == KNOWN_POINTER)) {
        held = machine_pointer(machine, held);
        offered = machine_pointer(machine, offered);
    }
    if (held.kind == KNOWN_POINTER && held.type != offered.type)
        held = machine_payload(machine, held, offered);
    if (offered.kind == KNOWN_POINTER && held.type != offered.type)
        offered = machine_payload(machine, offered, held);
    return join_values(held, offered, symbol_at_start(machine, block, cell));
}

/* The usual outcomes of a join, told quickly. */
static inline bool adds_nothing(const struct known_value *held, const struct known_value *offered,
                                uint32_t own_symbol)
{
    bool is_own_unknown = held->symbol == own_symbol && held->step == 1 && held->kind == KNOWN_NUMBER;
    return !offered->kind ||
           (is_own_unknown && (held->is_mixed || (offered->kind == KNOWN_NUMBER && !offered->is_mixed))) ||
           same_value(*held, *offered);
}

static void pass_on(struct flow *flow, size_t block)
{
    if (block == NO_INDEX || flow->marks[block] == SEALED)
        return;
    struct known_value *state = state_of(flow, block);
    bool changes = flow->marks[block] == UNREACHED;
    if (changes) {
        memcpy(state, flow->machine.state, flow->machine.cells * sizeof *state);
        flow->marks[block] = CHANGED;
        return;
    }
    for (size_t cell = 0; cell < REGISTER_COUNT + flow->machine.slot_count; cell++) {
        if (adds_nothing(&state[cell], &flow->machine.state[cell],
                         symbol_at_start(&flow->machine, block, cell)))
            continue;
        struct known_value joined = join_cell(flow, block, cell);
        changes |= !same_value(state[cell], joined);
        state[cell] = joined;
    }
    flow->marks[block] = changes ? CHANGED : flow->marks[block];
}

/* Just before a buffer, as in `text[length - 1]`, is still of it. Further back is some header. */
static bool is_in_anchor(const struct types *types, struct known_value pointer, bool is_settled)
{
    const struct anchor *anchor = pointer.anchor ? anchor_at(types, pointer.anchor) : NULL;
    if (!anchor || (anchor->kind == ANCHOR_PAYLOAD && pointer.offset < -1))
        return false;
    if (anchor->is_raw && pointer.offset < -2 * WORD && (pointer.type->is_void || !is_settled))
        return false;
    return (is_settled || anchor->is_raw) && (anchor->kind != ANCHOR_LOCAL || anchor->indexes);
}

static void answer(struct machine *machine, struct access_query *query)
{
    const struct instruction *in = &machine->function->code.items[machine->at];
    if (!in->has_memory || !in->memory.is_only_access) {
        query->is_in_frame = !in->has_memory || in->memory.base == STACK_POINTER;
        return;
    }
    struct known_value pointer = machine_target(machine, machine_address(machine), in->memory.size);
    query->is_in_frame = pointer.kind == KNOWN_FRAME;
    query->type = settle_pointer(pointer, &query->offset) ? pointer.type : NULL;
    query->anchor = is_in_anchor(machine->program->types, pointer, query->type) ? pointer.anchor : 0;
    query->type = query->type && query->type->is_void ? NULL : query->type;
    query->size = in->memory.size;
    query->class = in->memory.class;
}

static void note_use(struct flow *flow, struct known_value address, struct struct_use use)
{
    struct known_value pointer =
        machine_target(&flow->machine, address, use.argument == NO_REGISTER ? use.size : 0);
    if (!settle_pointer(pointer, &use.offset) || !pointer.type->holds_own)
        return;
    use.type = pointer.type;
    use.size = use.size ? use.size : pointer.type->size;
    use.instruction = flow->machine.at;
    vec_push(&flow->effects->uses, use);
}

static void note_uses(struct flow *flow)
{
    struct machine *machine = &flow->machine;
    const struct instruction *in = &machine->function->code.items[machine->at];
    if (in->has_memory && in->operation != OP_NOTHING && in->operation != OP_ADDRESS)
        note_use(flow, machine_address(machine),
                 (struct struct_use){
                     .size = in->memory.is_only_access || in->operation != OP_OTHER ? in->memory.size : 0,
                     .argument = NO_REGISTER});
    bool is_tail_call = in->operation == OP_JUMP && machine->block->next[1] == NO_INDEX &&
                        machine->state[STACK_POINTER].offset == STACK_ON_ENTRY;
    if (in->operation != OP_CALL && !is_tail_call)
        return;
    uint64_t callee = machine_callee(machine);
    for (unsigned left = machine->facts->dialect.arguments; left; left &= left - 1) {
        uint8_t reg = (uint8_t)__builtin_ctz(left);
        note_use(flow, machine->state[reg],
                 (struct struct_use){.size = 1, .callee = callee, .argument = reg});
        struct argument argument = {in->address + in->length, callee,
                                    machine_pointer(machine, machine->state[reg]), reg};
        if (callee && !is_tail_call && argument.value.kind == KNOWN_POINTER)
            vec_push(&flow->effects->arguments, argument);
    }
}

/* Returns the first query that lies after the block. */
static struct access_query *run_block(struct flow *flow, size_t block, struct access_query *query)
{
    struct machine *machine = &flow->machine;
    memcpy(machine->state, state_of(flow, block), machine->cells * sizeof *machine->state);
    machine_enter(machine, block);
    for (uint32_t at = machine->block->first; at < machine->block->end; at++) {
        uint64_t address = machine->function->code.items[at].address;
        machine->at = at;
        machine_apply_facts(machine);
        for (; query < flow->queries_end && query->address <= address; query++)
            if (query->address == address)
                answer(machine, query);
        if (flow->effects)
            note_uses(flow);
        machine_step(machine);
    }
    return query;
}

static void visit(struct flow *flow, size_t block)
{
    struct machine *machine = &flow->machine;
    flow->marks[block] = DONE;
    if (block >= flow->block_count) {
        /* In a function that has a frame, a jump without one is a tail call. */
        if (block == flow->block_count + WITHOUT_FRAME && flow->marks[flow->block_count + WITH_FRAME])
            return;
        memcpy(machine->state, state_of(flow, block), machine->cells * sizeof *machine->state);
        for (size_t i = 0; i < flow->block_count; i++)
            if (machine->function->blocks.items[i].is_orphan)
                pass_on(flow, i);
        return;
    }
    run_block(flow, block, flow->queries_end);
    const struct instruction *last = &machine->function->code.items[machine->at];
    if (last->operation == OP_JUMP && last->target.kind != OPERAND_CONSTANT && last->memory.base != FROM_IP)
        pass_on(flow, flow->block_count + (machine->state[STACK_POINTER].offset != STACK_ON_ENTRY));
    pass_on(flow, machine->block->next[0]);
    pass_on(flow, machine->block->next[1]);
}

static bool settle(struct flow *flow)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool has_changed = false;
        for (size_t block = 0; block < flow->block_count + HUBS; block++) {
            has_changed |= flow->marks[block] == CHANGED;
            if (flow->marks[block] == CHANGED)
                visit(flow, block);
        }
        if (!has_changed)
            return true;
    }
    return false;
}

static void start_at(struct flow *flow, size_t block)
{
    for (size_t cell = 0; cell < flow->machine.cells; cell++)
        state_of(flow, block)[cell] = cell < REGISTER_COUNT
                                          ? unknown_value(symbol_at_start(&flow->machine, block, cell))
                                          : (struct known_value){0};
    flow->marks[block] = CHANGED;
}

static bool asks_of_unreached(const struct flow *flow)
{
    const struct function *function = flow->machine.function;
    const struct access_query *query = flow->queries;
    for (size_t i = 0; i < flow->block_count; i++)
        for (; query < flow->queries_end &&
               query->address <= function->code.items[function->blocks.items[i].end - 1].address;
             query++)
            if (!flow->marks[i])
                return true;
    return false;
}

/* Blocks that no path reaches, such as handlers of exceptions, know only what DWARF says, and tell the others
 * nothing. They are many, so they run only if they were sampled. */
static bool find_states(struct flow *flow)
{
    const struct function *function = flow->machine.function;
    memset(flow->marks, UNREACHED, flow->block_count + HUBS);
    start_at(flow, function->entry);
    for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
        state_of(flow, function->entry)[reg] =
            better_value(state_of(flow, function->entry)[reg], flow->machine.facts->arguments[reg]);
    state_of(flow, function->entry)[STACK_POINTER] =
        (struct known_value){.kind = KNOWN_FRAME, .offset = STACK_ON_ENTRY};
    if (!settle(flow))
        return false;
    if (!asks_of_unreached(flow))
        return true;
    for (size_t block = 0; block < flow->block_count + HUBS; block++) {
        if (flow->marks[block] || block >= flow->block_count)
            flow->marks[block] = SEALED;
        else if (function->blocks.items[block].is_orphan)
            start_at(flow, block);
    }
    return settle(flow);
}

static void answer_all(struct flow *flow, struct function_effects *effects)
{
    struct access_query *query = flow->queries;
    effects->uses.count = effects->arguments.count = 0;
    flow->effects = effects;
    for (size_t block = 0; block < flow->block_count; block++)
        if (flow->marks[block])
            query = run_block(flow, block, query);
    flow->effects = NULL;
}

static void flow_free(struct flow *flow)
{
    machine_free(&flow->machine);
    free(flow->states);
    free(flow->marks);
}

bool follow_function(struct program *program, const struct function *function,
                     const struct function_facts *facts, struct access_query *queries, size_t count,
                     struct function_effects *effects)
{
    CLEANUP(flow_free)
    struct flow flow = {{program, function, facts, .cells = 0},
                        function->blocks.count,
                        .queries = queries,
                        .queries_end = count ? queries + count : queries};
    machine_prepare(&flow.machine);
    flow.states = xmalloc((flow.block_count + HUBS) * flow.machine.cells * sizeof *flow.states);
    flow.marks = xcalloc(flow.block_count + HUBS, 1);
    if (!find_states(&flow))
        return false;
    flow.machine.is_learning = true;
    answer_all(&flow, effects);
    if (!flow.machine.learnt.count)
        return true;
    flow.machine.is_learning = false;
    if (find_states(&flow))
        answer_all(&flow, effects);
    return true;
}
