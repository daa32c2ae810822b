#include "code/analysis.h"

#include "code/untracked.h"

enum { MOST_CALLERS = 8, MOST_CALLER_DEPTH = 3 };

/* Without an entry of its own, a function starts at its first range. */
bool read_function(struct function *function, const struct elf_file *file, Dwarf_Die *die)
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

/* In a sorted array of structs that start with an address. */
static size_t first_from(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The registers whose variables, on entry, do not tell whose data they point to. */
static unsigned vague_arguments(const struct function_facts *facts, uint64_t entry)
{
    unsigned vague = 0;
    vec_each (fact, &facts->registers)
        if (fact->range.start <= entry && entry < fact->range.end && fact->value.anchor)
            vague |= 1U << fact->reg;
    vec_each (fact, &facts->frame) /* code that is not optimised puts them all on the stack */
        if (fact->stays && fact->anchor && fact->type->kind == TYPE_POINTER)
            vague = UINT16_MAX;
    return vague & facts->dialect.arguments;
}

/* Fails if a caller is unknown, or there are too many. */
static bool list_callers(const struct analysis *a, Dwarf_Die *die, struct interner *returns)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        for (size_t i = first_from(a->calls, a->call_count, sizeof *a->calls, start);
             i < a->call_count && a->calls[i].address < end; i++) {
            intern(returns, uint64_t, &a->calls[i].return_address, NULL);
            if (!a->calls[i].return_address || returns->count > MOST_CALLERS)
                return false;
        }
    }
    return returns->count;
}

/* A user's struct is named alike whoever calls, so it counts only where the callee sees less of it. */
static struct known_value agree(struct known_value a, struct known_value b)
{
    bool is_same_place =
        same_type(a.type, b.type) && (a.offset == b.offset || (a.kind && !has_members(a.type)));
    if (!a.kind || !b.kind || !is_same_place || a.step != b.step ||
        (a.anchor != b.anchor && !a.type->holds_own))
        return (struct known_value){0};
    a.is_in_array |= b.is_in_array;
    a.anchor = a.anchor == b.anchor ? a.anchor : 0;
    return a;
}

static void read_arguments(struct analysis *a, uint64_t return_address, uint64_t callee,
                           struct known_value *arguments)
{
    Dwarf_Die caller;
    if (!find_sole_function(a->program, return_address - 1, &caller))
        return;
    const struct function_effects *effects = &follow(a, &caller)->effects;
    const struct argument *all = effects->arguments.items;
    for (size_t i = first_from(all, effects->arguments.count, sizeof *all, return_address);
         i < effects->arguments.count && all[i].return_address == return_address && all[i].callee == callee;
         i++)
        arguments[all[i].reg] = all[i].value;
}

static void ask_callers(struct analysis *a, Dwarf_Die *die, uint64_t entry, struct function_facts *facts)
{
    unsigned vague = vague_arguments(facts, entry);
    CLEANUP(interner_free) struct interner returns = {0};
    if (!vague || a->depth >= MOST_CALLER_DEPTH || !list_callers(a, die, &returns))
        return;
    a->depth++;
    for (uint32_t id = 1; vague && id <= returns.count; id++) {
        struct known_value arguments[REGISTER_COUNT] = {0};
        read_arguments(a, *interned(&returns, uint64_t, id), entry, arguments);
        for (unsigned left = vague; left; left &= left - 1) {
            int reg = __builtin_ctz(left);
            facts->arguments[reg] = id == 1 ? arguments[reg] : agree(facts->arguments[reg], arguments[reg]);
            vague &= facts->arguments[reg].kind ? ~0U : ~(1U << reg);
        }
    }
    a->depth--;
}

/* A function's cold part lies apart from it, so its queries are gathered, and put back afterwards. */
static void follow_with_queries(struct analysis *a, Dwarf_Die *die, const struct function_facts *facts,
                                struct followed *result)
{
    AUTO_VEC VEC(struct access_query) own = {0};
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        for (size_t i = first_from(a->queries, a->query_count, sizeof *a->queries, start);
             i < a->query_count && a->queries[i].address < end; i++)
            vec_push(&own, a->queries[i]);
    vec_sort(&own, compare_queries);
    bool has_settled =
        follow_function(a->program, &result->function, facts, own.items, own.count, &result->effects);
    vec_each (query, &own)
        *(struct access_query *)bsearch(query, a->queries, a->query_count, sizeof *query, compare_queries) =
            *query;
    if (!has_settled || !own.count) {
        function_free(&result->function);
        result->function = (struct function){0};
    }
}

static void followed_free(struct followed *followed)
{
    function_free(&followed->function);
    vec_free(&followed->effects.uses);
    vec_free(&followed->effects.arguments);
}

/* A function that calls itself finds itself known already, and with nothing to tell. */
struct followed *follow(struct analysis *analysis, Dwarf_Die *function)
{
    bool is_new;
    uint32_t id = intern(&analysis->followed, struct followed, &function->addr, &is_new);
    CLEANUP(followed_free) struct followed result = {.key = function->addr};
    CLEANUP(function_facts_free) struct function_facts facts = {.types = analysis->program->types};
    if (is_new && read_function(&result.function, analysis->program->file, function)) {
        read_function_facts(&facts, function);
        analysis->program->declares_externs &= facts.dialect.declares_externs;
        narrow_untracked(&facts, &result.function);
        ask_callers(analysis, function, entry_of(&result.function), &facts);
        follow_with_queries(analysis, function, &facts, &result);
        *interned(&analysis->followed, struct followed, id) = result;
        result = (struct followed){0};
    }
    return interned(&analysis->followed, struct followed, id);
}

void analysis_free(struct analysis *analysis)
{
    for (uint32_t id = 1; id <= analysis->followed.count; id++)
        followed_free(interned(&analysis->followed, struct followed, id));
    interner_free(&analysis->followed);
}
