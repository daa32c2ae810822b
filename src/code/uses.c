#include "code/uses.h"

enum { MOST_CALL_DEPTH = 2 };

/* Instructions, by their indexes. */
struct stretch {
    uint32_t first, last;
    uint32_t region;
};

struct stretches {
    struct stretch *items;
    size_t count, capacity;
};

struct callee {
    uint64_t address;
    struct struct_uses uses; /* none of which hands anything over */
};

/* Without an entry of its own, a function starts at its first range. */
static bool read_code(struct function *function, const struct elf_file *file, Dwarf_Die *die)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Addr entry = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        struct span bytes = bytes_at(file, start);
        entry = entry ? entry : start;
        function_add_code(function, (struct span){bytes.text, MIN(bytes.length, end - start)}, start);
    }
    return function_find_blocks(function, entry);
}

static bool follow(struct program *program, Dwarf_Die *die, struct function *function,
                   struct access_query *queries, size_t count, struct struct_uses *uses)
{
    CLEANUP(function_facts_free) struct function_facts facts = {.types = program->types};
    if (!read_code(function, program->file, die))
        return false;
    read_function_facts(&facts, die);
    return follow_function(program, function, &facts, queries, count, uses);
}

static void add_resolved(struct use_finder *finder, struct struct_use use, bool may_be_stale, int depth,
                         struct struct_uses *all);

static struct struct_uses uses_of_callee(struct use_finder *finder, uint64_t address, int depth)
{
    bool is_new;
    uint32_t id = intern(&finder->callees, struct callee, &address, &is_new);
    Dwarf_Die die;
    if (is_new && find_sole_function(finder->program, address, &die)) {
        CLEANUP(function_free) struct function function = {0};
        AUTO_VEC struct struct_uses own = {0};
        struct struct_uses all = {0};
        follow(finder->program, &die, &function, NULL, 0, &own);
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

/* Any loop lies within the stretches that its backward jumps span, so those are joined where they overlap. */
static void find_loops(const struct function *function, struct stretches *loops)
{
    vec_each (block, &function->blocks) {
        if (block->next[1] == NO_INDEX || function->blocks.items[block->next[1]].first > block->first)
            continue;
        struct stretch loop = {function->blocks.items[block->next[1]].first, block->end - 1, 0};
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
            add_resolved(finder, *use, !(set >> use->argument & 1), 0, &all);
    vec_each (use, &all)
        intern(&finder->uses, struct region_use,
               (&(struct region_use){use->type, use->offset, use->size, region.region}), NULL);
}

void analyse_function(struct use_finder *finder, Dwarf_Die *die, struct access_query *queries, size_t count)
{
    CLEANUP(function_free) struct function function = {0};
    AUTO_VEC struct struct_uses uses = {0};
    AUTO_VEC struct stretches loops = {0};
    if (!follow(finder->program, die, &function, queries, count, &uses))
        return;
    find_loops(&function, &loops);
    struct stretch whole = {0, (uint32_t)function.code.count - 1, 0};
    size_t next = 0;
    for (struct access_query *query = queries; query < queries + count; query++) {
        uint32_t at = instruction_from(&function, query->address);
        while (next < loops.count && loops.items[next].last < at)
            next++;
        struct stretch *region =
            next < loops.count && loops.items[next].first <= at ? &loops.items[next] : &whole;
        if (!region->region) {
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
