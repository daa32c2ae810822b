#include "code/predecessors.h"

/* They bound the work for each target, in instructions, and for each table. */
enum { LONGEST_LOOP = 64, MOST_CASES = 4096, MOST_CASES_ELSEWHERE = 16 };

/* The jumps that lead to an instruction, by their indexes. */
struct arrivals {
    uint32_t lowest, highest;
    uint32_t compare, compares; /* the last of those that retire with such a jump, and their number */
    bool any, is_case;
    bool may_have_waited; /* one of them is conditional or indirect, and so can be mispredicted */
};

static void arrive(struct arrivals *at, uint32_t from, bool may_have_waited)
{
    at->lowest = at->any ? MIN(at->lowest, from) : from;
    at->highest = MAX(at->highest, from);
    at->any = true;
    at->may_have_waited |= may_have_waited;
}

static bool is_jump(const struct instruction *in)
{
    return in->operation == OP_BRANCH || in->operation == OP_JUMP;
}

/* Entries are addresses, or 32-bit distances from the table. Other data soon fails to point at instructions.
 */
static void mark_cases(const struct function *function, struct span table, uint64_t address,
                       struct arrivals *arrivals)
{
    for (int is_relative = 0; is_relative < 2; is_relative++) {
        struct cursor entries = cursor_over(table.text, table.length, false);
        size_t elsewhere = 0; /* in a row; some cases lie in the function's cold part */
        for (size_t i = 0;
             i < MOST_CASES && elsewhere < MOST_CASES_ELSEWHERE && cursor_left(&entries) >= sizeof(uint32_t);
             i++) {
            uint64_t target =
                is_relative ? address + (uint64_t)(int32_t)cursor_u32(&entries) : cursor_u64(&entries);
            uint32_t index = instruction_at(function, target);
            if (index != NO_INDEX) {
                arrive(&arrivals[index], index, true);
                arrivals[index].is_case = true;
            }
            elsewhere = index == NO_INDEX ? elsewhere + 1 : 0;
        }
    }
}

static void find_arrivals(const struct elf_file *file, const struct function *function,
                          struct arrivals *arrivals)
{
    bool has_switch = false;
    vec_each (in, &function->code) {
        bool is_direct = is_jump(in) && in->target.kind == OPERAND_CONSTANT;
        uint32_t target = is_direct ? instruction_at(function, (uint64_t)in->constant) : NO_INDEX;
        has_switch |= is_jump(in) && !is_direct;
        if (target != NO_INDEX)
            arrive(&arrivals[target], (uint32_t)(in - function->code.items), in->operation == OP_BRANCH);
    }
    vec_each (in, &function->code) {
        uint64_t table = (uint64_t)in->memory.displacement;
        bool may_name_table = in->memory.base == (in->operation == OP_ADDRESS ? FROM_IP : NO_REGISTER) &&
                              !in->memory.is_thread_local;
        struct span entries =
            has_switch && in->has_memory && may_name_table ? bytes_at(file, table) : (struct span){0};
        if (entries.length)
            mark_cases(function, entries, table, arrivals);
    }
}

static bool is_entry_of_loop(const struct function *function, uint32_t index, struct arrivals arrivals)
{
    const struct instruction *code = function->code.items;
    for (uint32_t last = index; last < MIN(function->code.count, (size_t)index + LONGEST_LOOP); last++) {
        if (!is_jump(&code[last]) || code[last].target.kind != OPERAND_CONSTANT)
            continue;
        uint32_t first = instruction_at(function, (uint64_t)code[last].constant);
        if (first < index)
            return !arrivals.may_have_waited && (arrivals.highest < first || arrivals.lowest > last);
    }
    return false;
}

static void add_fused_compares(const struct function *function, struct arrivals *arrivals)
{
    for (uint32_t i = 1; i + 1 < function->code.count; i++) {
        const struct instruction *jump = &function->code.items[i];
        if (jump->operation != OP_BRANCH || !jump[-1].fuses_with_jump || arrivals[i].any)
            continue;
        uint32_t ways[] = {i + 1, instruction_at(function, (uint64_t)jump->constant)};
        for (size_t way = 0; way < LENGTH(ways) && ways[way] != NO_INDEX; way++) {
            arrivals[ways[way]].compare = i - 1;
            arrivals[ways[way]].compares++;
        }
    }
}

/* Padding before a loop retires along with what is before it. */
static bool follows_a_wait(const struct function *function, uint32_t index)
{
    const struct instruction *before = &function->code.items[index - 1];
    while (before > function->code.items && before->operation == OP_NOTHING && !before->is_pause)
        before--;
    return before->operation == OP_CALL ||
           (before->operation < OP_CALL && (before->computes_long || before->is_pause ||
                                            (before->has_memory && before->memory.is_only_access)));
}

int32_t *find_predecessors(const struct elf_file *file, const struct function *function, size_t bytes,
                           bool fuses_jumps)
{
    int32_t *distances = xcalloc(bytes, sizeof *distances);
    if (function->code.count > MOST_INSTRUCTIONS) /* jumps in the rest are unknown */
        return distances;
    AUTO_FREE struct arrivals *arrivals = xcalloc(function->code.count, sizeof *arrivals);
    find_arrivals(file, function, arrivals);
    if (fuses_jumps)
        add_fused_compares(function, arrivals);
    for (uint32_t i = 1; i < function->code.count; i++) {
        const struct instruction *in = &function->code.items[i];
        int32_t *distance = &distances[in->address - function->code.items->address];
        bool falls_through = in[-1].operation < OP_CALL || in[-1].operation == OP_BRANCH;
        if (arrivals[i].compares == 1 && !arrivals[i].is_case && !follows_a_wait(function, i))
            *distance = (int32_t)(in->address - function->code.items[arrivals[i].compare].address);
        else if (falls_through && (!arrivals[i].any || is_entry_of_loop(function, i, arrivals[i])))
            *distance = in[-1].length;
    }
    return distances;
}
