#include "code/function.h"

void function_add_code(struct function *function, struct span bytes, uint64_t address)
{
    struct instruction next;
    for (size_t at = 0;
         function->code.count <= MOST_INSTRUCTIONS && at < bytes.length &&
         decode_instruction((struct span){bytes.text + at, bytes.length - at}, address + at, &next);
         at += next.length)
        vec_push(&function->code, next);
}

uint32_t instruction_from(const struct function *function, uint64_t address)
{
    size_t low = 0;
    for (size_t high = function->code.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (function->code.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

uint32_t instruction_at(const struct function *function, uint64_t address)
{
    uint32_t index = instruction_from(function, address);
    return index < function->code.count && function->code.items[index].address == address ? index : NO_INDEX;
}

uint32_t block_of(const struct function *function, uint32_t instruction)
{
    size_t low = 0;
    for (size_t high = function->blocks.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (function->blocks.items[middle].first <= instruction)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct instruction *)a)->address, ((const struct instruction *)b)->address);
}

static uint32_t jump_target(const struct function *function, const struct instruction *jump)
{
    bool is_direct =
        (jump->operation == OP_BRANCH || jump->operation == OP_JUMP) && jump->target.kind == OPERAND_CONSTANT;
    return is_direct ? instruction_at(function, (uint64_t)jump->constant) : NO_INDEX;
}

static bool falls_through(const struct function *function, size_t index)
{
    const struct instruction *in = &function->code.items[index];
    return in->operation <= OP_BRANCH && index + 1 < function->code.count &&
           in[1].address == in->address + in->length;
}

/* Padding after a jump leads nowhere, so the block that follows it starts afresh. */
static void cut_blocks(struct function *function, uint32_t *block_at)
{
    const struct instruction *code = function->code.items;
    bool is_reached = false;
    for (uint32_t i = 0; i < function->code.count; i++) {
        bool is_target = block_at[i];
        bool starts = is_target || !is_reached || code[i - 1].operation == OP_BRANCH;
        block_at[i] = (uint32_t)function->blocks.count;
        if (!is_reached && !is_target && code[i].operation == OP_NOTHING)
            continue;
        if (starts)
            vec_push(&function->blocks,
                     (struct block){i, i, {NO_INDEX, NO_INDEX}, !is_target && !is_reached});
        vec_last(&function->blocks)->end = i + 1;
        is_reached = falls_through(function, i);
    }
}

bool function_find_blocks(struct function *function, uint64_t entry)
{
    for (size_t i = 1; i < function->code.count; i++)
        if (function->code.items[i].address < function->code.items[i - 1].address)
            vec_sort(&function->code, by_address);
    uint32_t first = instruction_at(function, entry);
    if (first == NO_INDEX || function->code.count > MOST_INSTRUCTIONS)
        return false;
    AUTO_FREE uint32_t *block_at =
        xcalloc(function->code.count, sizeof *block_at); /* at first: is it a target? */
    block_at[first] = true;
    vec_each (in, &function->code) {
        if (jump_target(function, in) != NO_INDEX)
            block_at[jump_target(function, in)] = true;
        function->has_frame_pointer |= in->operation == OP_MOVE && in->target.kind == OPERAND_REGISTER &&
                                       in->target.reg == FRAME_POINTER &&
                                       in->source.kind == OPERAND_REGISTER && in->source.reg == STACK_POINTER;
    }
    cut_blocks(function, block_at);
    function->entry = block_at[first];
    vec_each (block, &function->blocks) {
        uint32_t target = jump_target(function, &function->code.items[block->end - 1]);
        block->next[0] = falls_through(function, block->end - 1) ? block_at[block->end] : NO_INDEX;
        block->next[1] = target != NO_INDEX ? block_at[target] : NO_INDEX;
    }
    return true;
}

void function_free(struct function *function)
{
    vec_free(&function->code);
    vec_free(&function->blocks);
}
