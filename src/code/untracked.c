#include "code/untracked.h"

static bool changes(const struct instruction *in, uint8_t reg)
{
    return (in->changes | (in->operation == OP_CALL ? SCRATCH : 0)) >> reg & 1;
}

static bool is_on_line(Dwarf_Die *unit, uint64_t address, int wanted)
{
    int line = 0;
    return dwarf_lineno(dwarf_getsrc_die(unit, address), &line) == 0 && line == wanted;
}

/* A parameter is copied to its register at once. A variable's line may use its register for other things
 * first. */
static struct code_range narrowed(const struct register_fact *fact, const struct function *function,
                                  Dwarf_Die *unit)
{
    uint64_t entry = entry_of(function);
    struct code_range found = fact->range;
    bool is_changed = false;
    for (uint32_t i = instruction_from(function, fact->range.start);
         i < function->code.count && function->code.items[i].address < fact->range.end; i++) {
        const struct instruction *in = &function->code.items[i];
        if (!changes(in, fact->reg))
            continue;
        uint64_t at = fact->is_parameter && ARGUMENTS >> fact->reg & 1 ? entry : in->address + in->length;
        if (fact->is_parameter)
            return fact->range.start == entry ? (struct code_range){at, at + 1} : (struct code_range){0};
        if (in->operation != OP_CALL && is_on_line(unit, in->address, fact->line))
            found = (struct code_range){at, at + 1};
        else if (!is_changed)
            found = (struct code_range){0};
        is_changed = true;
    }
    return found;
}

void narrow_untracked(struct function_facts *facts, const struct function *function)
{
    Dwarf_Die unit;
    if (facts->has_lists || !facts->dialect.may_not_track ||
        !dwarf_cu_die(facts->unit, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return;
    vec_each (fact, &facts->registers)
        fact->range = narrowed(fact, function, &unit);
}
