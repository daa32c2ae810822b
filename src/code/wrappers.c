#include "code/wrappers.h"

#include <dwarf.h>

#include "base/limits.h"
#include "code/analysis.h"

struct frames {
    Dwarf_Die *items; /* outermost first */
    size_t count, capacity;
};

/* Follows a call's result. A set of places has a bit for each register, and then for some words of the stack.
 */
struct chase {
    const struct function *function;
    uint64_t *at_start; /* of each block */
    VEC(uint32_t) waiting;
    VEC(uint64_t) stores; /* the instructions that store it outside the stack */
    bool is_returned;
};

static void list_frames(Dwarf_Die scope, uint64_t address, struct frames *frames, int depth)
{
    Dwarf_Die child;
    if (dwarf_tag(&scope) != DW_TAG_lexical_block)
        vec_push(frames, scope);
    dwarf_each (child, &scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && depth < LIMIT_INLINE_DEPTH &&
            dwarf_haspc(&child, address) > 0) {
            list_frames(child, address, frames, depth + 1);
            return;
        }
    }
}

/* One without parameters decides for itself what the block is for. */
static bool returns_untyped(Dwarf_Die *function)
{
    Dwarf_Die type;
    Dwarf_Die child;
    bool has_parameter = false;
    dwarf_each (child, function)
        has_parameter |= dwarf_tag(&child) == DW_TAG_formal_parameter;
    return has_parameter && die_reference(function, DW_AT_type, &type) &&
           dwarf_peel_type(&type, &type) == 0 && leads_to_void(&type);
}

static bool is_in_stack(const struct memory_operand *memory, bool has_frame_pointer)
{
    return memory->base == STACK_POINTER || (memory->base == FRAME_POINTER && has_frame_pointer);
}

static uint64_t place_of(const struct instruction *in, struct operand operand, bool has_frame_pointer)
{
    enum { SLOTS = 64 - REGISTER_COUNT };
    if (operand.size != WORD ||
        (operand.kind == OPERAND_MEMORY && !is_in_stack(&in->memory, has_frame_pointer)))
        return 0;
    return operand.kind == OPERAND_REGISTER ? UINT64_C(1) << operand.reg
           : operand.kind == OPERAND_MEMORY
               ? UINT64_C(1) << (REGISTER_COUNT + (uint64_t)in->memory.displacement / WORD % SLOTS)
               : 0;
}

/* A call such as memset() may return its first argument, and compilers count on that. */
static uint64_t step(struct chase *c, const struct instruction *in, uint64_t held)
{
    bool has_frame = c->function->has_frame_pointer;
    uint64_t target = place_of(in, in->target, has_frame);
    bool is_read = in->operation == OP_ADDRESS
                       ? in->memory.base < REGISTER_COUNT && held >> in->memory.base & 1
                       : held & place_of(in, in->source, has_frame);
    switch (in->operation) {
    case OP_MOVE:
    case OP_ADDRESS:
        if (is_read && !target && in->target.kind == OPERAND_MEMORY)
            vec_push(&c->stores, in->address);
        return is_read ? held | target : held & ~(target | in->changes);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MASK:
    case OP_CHOOSE:
        return is_read ? held | target : held;
    case OP_CALL:
        return (held & ~(uint64_t)SCRATCH) | (held >> FIRST_ARGUMENT & 1) << RESULT;
    case OP_RETURN:
        c->is_returned |= held >> RESULT & 1;
        return 0;
    case OP_JUMP:
        c->is_returned |=
            held >> FIRST_ARGUMENT & 1 && instruction_at(c->function, (uint64_t)in->constant) == NO_INDEX;
        return held;
    default:
        return held & ~(uint64_t)in->changes;
    }
}

static void run_from(struct chase *c, const struct block *block, uint32_t first, uint64_t held)
{
    for (uint32_t at = first; at < block->end; at++)
        held = step(c, &c->function->code.items[at], held);
    for (const uint32_t *next = block->next; next < block->next + LENGTH(block->next); next++) {
        if (*next != NO_INDEX && held & ~c->at_start[*next]) {
            c->at_start[*next] |= held;
            vec_push(&c->waiting, *next);
        }
    }
}

static void chase_result(struct chase *c, uint32_t after_call)
{
    const struct block *blocks = c->function->blocks.items;
    c->at_start = xcalloc(c->function->blocks.count, sizeof *c->at_start);
    vec_each (block, &c->function->blocks)
        if (block->first < after_call && after_call <= block->end)
            run_from(c, block, after_call, UINT64_C(1) << RESULT);
    while (c->waiting.count) {
        uint32_t block = c->waiting.items[--c->waiting.count];
        run_from(c, &blocks[block], blocks[block].first, c->at_start[block]);
    }
}

static void chase_free(struct chase *c)
{
    free(c->at_start);
    vec_free(&c->waiting);
    vec_free(&c->stores);
}

static bool keeps(const struct chase *c, Dwarf_Die *frame)
{
    vec_each (address, &c->stores)
        if (dwarf_haspc(frame, *address) > 0)
            return true;
    return false;
}

static bool starts_with_untyped(Dwarf_Die *function)
{
    Dwarf_Die child;
    Dwarf_Die type;
    dwarf_each (child, function)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            return die_reference(&child, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
                   leads_to_void(&type);
    return false;
}

/* It always starts by giving its first argument to some other call, as one does that frees an old block. */
static bool hands_over_first(const struct function *function, uint32_t after_call)
{
    CLEANUP(chase_free) struct chase c = {.function = function};
    const struct block *entry = &function->blocks.items[function->entry];
    uint64_t held = UINT64_C(1) << FIRST_ARGUMENT;
    for (uint32_t at = entry->first; at < entry->end; at++) {
        if (function->code.items[at].operation == OP_CALL)
            return at + 1 != after_call && held >> FIRST_ARGUMENT & 1;
        held = step(&c, &function->code.items[at], held);
    }
    return false;
}

uint32_t count_wrappers(struct program *program, uint64_t return_address)
{
    Dwarf_Die die;
    AUTO_VEC struct frames frames = {0};
    CLEANUP(function_free) struct function function = {0};
    CLEANUP(chase_free) struct chase c = {.function = &function};
    if (!find_function(&program->types->index, return_address - 1, &die))
        return 0;
    list_frames(die, return_address - 1, &frames, 0);
    if (!returns_untyped(vec_last(&frames)) || !read_function(&function, program->file, &die))
        return 0;
    uint32_t after_call = instruction_from(&function, return_address);
    chase_result(&c, after_call);
    bool passes_on = c.is_returned && !(starts_with_untyped(&die) && hands_over_first(&function, after_call));
    uint32_t count = 0;
    for (size_t i = frames.count; i-- && returns_untyped(&frames.items[i]) && !keeps(&c, &frames.items[i]);)
        count += i || passes_on;
    return count;
}
