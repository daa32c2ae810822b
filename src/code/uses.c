#include "code/uses.h"

#include "code/patterns.h"

enum { MOST_CALL_DEPTH = 2 };

/* Instructions, by their indexes. */
struct stretch {
    uint32_t first, last;
    uint32_t region;
    bool has_struct, is_hot;
};

struct stretches {
    struct stretch *items;
    size_t count, capacity;
};

struct callee {
    uint64_t address;
    struct struct_uses uses; /* none of which hands anything over */
};

static void add_resolved(struct use_finder *finder, struct struct_use use, bool may_be_stale, int depth,
                         struct struct_uses *all);

static struct struct_uses uses_of_callee(struct use_finder *finder, uint64_t address, int depth)
{
    bool is_new;
    uint32_t id = intern(&finder->callees, struct callee, &address, &is_new);
    Dwarf_Die die;
    if (is_new && find_sole_function(finder->analysis->program, address, &die)) {
        struct struct_uses own = follow(finder->analysis, &die)->effects.uses;
        struct struct_uses all = {0};
        vec_each (use, &own)
            add_resolved(finder, *use, false, depth + 1, &all);
        interned(&finder->callees, struct callee, id)->uses = all;
    }
    return interned(&finder->callees, struct callee, id)->uses;
}

/* `may_be_stale`: the register may merely be left over from earlier code, and be no argument of this call. */
static void add_resolved(struct use_finder *finder, struct struct_use use, bool may_be_stale, int depth,
                         struct struct_uses *all)
{
    enum { MOST_FROM_CALLEE = 512 };
    if (use.argument == NO_REGISTER || use.offset) {
        use.argument = NO_REGISTER;
        vec_push(all, use);
        return;
    }
    struct struct_uses inner = use.callee && depth < MOST_CALL_DEPTH
                                   ? uses_of_callee(finder, use.callee, depth)
                                   : (struct struct_uses){0};
    bool is_followed = false;
    for (size_t i = 0; inner.count <= MOST_FROM_CALLEE && i < inner.count; i++) {
        bool is_of_it = type_holds(use.type, 0, inner.items[i].type);
        vec_push(all, inner.items[i]);
        vec_last(all)->type = is_of_it ? use.type : inner.items[i].type;
        is_followed |= is_of_it;
    }
    if (!is_followed && !may_be_stale)
        vec_push(all, (struct struct_use){use.type, 0, use.type->size, .argument = NO_REGISTER});
}

static uint32_t outermost_loop(const struct code_loops *loops, uint32_t block)
{
    uint32_t header = loops->header.items[block];
    while (header != NO_INDEX && loops->outer.items[header] != NO_INDEX)
        header = loops->outer.items[header];
    return header;
}

/* A loop through the cases of a switch is not seen as one. */
static bool has_jump_table(const struct function *function)
{
    vec_each (in, &function->code)
        if (in->operation == OP_JUMP && in->target.kind != OPERAND_CONSTANT && in->memory.base != FROM_IP)
            return true;
    return false;
}

/*
 * Any loop lies within the stretches that its backward jumps span, so those are joined where they overlap. A
 * jump to the function's cold part, which lies before it, closes no loop.
 */
static void find_stretches(const struct function *function, const struct code_loops *known,
                           struct stretches *loops)
{
    bool may_hide_loops = has_jump_table(function);
    vec_each (block, &function->blocks) {
        if (block->next[1] == NO_INDEX || function->blocks.items[block->next[1]].first > block->first)
            continue;
        uint32_t header = outermost_loop(known, (uint32_t)(block - function->blocks.items));
        if (!may_hide_loops && (header == NO_INDEX || header != outermost_loop(known, block->next[1])))
            continue;
        struct stretch loop = {function->blocks.items[block->next[1]].first, block->end - 1, .region = 0};
        for (; loops->count && vec_last(loops)->last >= loop.first; loops->count--)
            loop.first = MIN(loop.first, vec_last(loops)->first);
        vec_push(loops, loop);
    }
}

static void add_region(struct use_finder *finder, const struct function *function,
                       const struct struct_uses *uses, struct stretch region)
{
    bool is_loop = region.last - region.first + 1 < function->code.count;
    unsigned set = is_loop ? 0 : UINT16_MAX; /* a loop sets a call's arguments anew in each turn */
    for (uint32_t i = region.first; i <= region.last; i++)
        set |= function->code.items[i].changes;
    AUTO_VEC struct struct_uses all = {0};
    vec_each (use, uses)
        if (use->instruction >= region.first && use->instruction <= region.last)
            add_resolved(finder, *use, !(set >> use->argument & 1), region.is_hot ? 0 : MOST_CALL_DEPTH,
                         &all);
    vec_each (use, &all)
        intern(&finder->uses, struct region_use,
               (&(struct region_use){use->type, use->offset, use->size, region.region}), NULL);
}

/* Where the instruction tells nothing, a measured address may still lie in a variable or a block. */
static bool may_be_in_struct(const struct access_query *query)
{
    return query->type ? query->type->holds_own : query->is_measured;
}

struct regions {
    const struct function *function;
    struct function_patterns patterns;
    struct stretches sweeps, loops; /* each by rising address, and none overlaps another of its list */
    struct stretch whole;
};

static void regions_free(struct regions *regions)
{
    function_patterns_free(&regions->patterns);
    vec_free(&regions->sweeps);
    vec_free(&regions->loops);
}

static int holds_instruction(const void *instruction, const void *stretch)
{
    uint32_t at = *(const uint32_t *)instruction;
    return at < ((const struct stretch *)stretch)->first ? -1 : at > ((const struct stretch *)stretch)->last;
}

static struct stretch *stretch_at(const struct stretches *list, uint32_t at)
{
    return list->count ? bsearch(&at, list->items, list->count, sizeof *list->items, holds_instruction)
                       : NULL;
}

static struct stretch *region_at(struct regions *regions, uint64_t address)
{
    uint32_t at = instruction_from(regions->function, address);
    return stretch_at(&regions->sweeps, at) ?: stretch_at(&regions->loops, at) ?: &regions->whole;
}

/* Queries come in rising order. */
static void add_sweep(struct regions *regions, const struct access_query *query)
{
    if (!query->is_hot || !query->type || !query->type->holds_own || !query->type->size)
        return;
    struct pattern_row pattern = pattern_at(&regions->patterns, regions->function, query->address).row;
    struct stretch sweep = {instruction_from(regions->function, query->address - pattern.before),
                            instruction_from(regions->function, query->address + pattern.after), .region = 0};
    bool takes_objects = pattern.step && MIN(pattern.step, -pattern.step) % query->type->size == 0;
    if (takes_objects && (!regions->sweeps.count || vec_last(&regions->sweeps)->last < sweep.first))
        vec_push(&regions->sweeps, sweep);
}

/* A region whose samples are in no struct is not read. */
void analyse_function(struct use_finder *finder, Dwarf_Die *die, struct access_query *queries, size_t count)
{
    const struct followed *followed = follow(finder->analysis, die);
    struct function function = followed->function;
    struct struct_uses uses = followed->effects.uses;
    if (!function.code.count)
        return;
    CLEANUP(regions_free)
    struct regions regions = {&function, .whole.last = (uint32_t)function.code.count - 1};
    if (uses.count && function.blocks.count) {
        find_loops(&regions.patterns.loops, &function);
        find_stretches(&function, &regions.patterns.loops, &regions.loops);
    }
    for (struct access_query *query = queries; query < queries + count; query++) {
        if (query->is_measured)
            query->pattern = pattern_at(&regions.patterns, &function, query->address).row;
        add_sweep(&regions, query);
    }
    for (struct access_query *query = queries; query < queries + count; query++) {
        struct stretch *region = region_at(&regions, query->address);
        region->has_struct |= uses.count && may_be_in_struct(query);
        region->is_hot |= query->is_hot;
    }
    for (struct access_query *query = queries; query < queries + count; query++) {
        struct stretch *region = region_at(&regions, query->address);
        if (!region->region && region->has_struct) {
            region->region = query->tag;
            add_region(finder, &function, &uses, *region);
        }
        query->region = region->region;
    }
}

void use_finder_free(struct use_finder *finder)
{
    for (uint32_t id = 1; id <= finder->callees.count; id++)
        vec_free(&interned(&finder->callees, struct callee, id)->uses);
    interner_free(&finder->callees);
    interner_free(&finder->uses);
}
