#include "ingest/stacks/dwarf_stacks.h"

#include "base/limits.h"
#include "ingest/origin.h"

bool dwarf_stacks_start(struct dwarf_stacks *stacks, const struct event *event, const struct sample *sample,
                        struct unwind_state *state)
{
    bool supported = unwind_start(state, stacks->reader->header.features.arch, &event->attr, sample);
    diagnose(stacks->reader->diagnostics, DIAGNOSTIC_UNWIND_UNSUPPORTED, !supported);
    return supported;
}

static struct unwind_table *table_of(struct dwarf_stacks *stacks, uint32_t binary,
                                     const struct binary_identity *identity)
{
    if (!stacks->finder.options)
        finder_init(&stacks->finder, stacks->options, origin_of(stacks->reader));
    vec_extend(&stacks->tables, (size_t)binary + 1);
    struct opened_table *opened = &stacks->tables.items[binary];
    if (!opened->tried)
        *opened = (struct opened_table){unwind_table_open(&stacks->finder, identity), true};
    return opened->table;
}

static enum unwind_step leave(struct dwarf_stacks *stacks, struct unwind_state *state, struct location frame)
{
    if (!frame.binary)
        return UNWIND_STUCK;
    const struct binary_identity *identity =
        &binary_at(stacks->locations->spaces->binaries, frame.binary)->identity;
    if (identity->kind != BINARY_FILE && identity->kind != BINARY_MOVED && identity->kind != BINARY_VDSO)
        return unwind_step(state, NULL);
    struct unwind_table *table = table_of(stacks, frame.binary, identity);
    if (!table) {
        diagnose_with(stacks->reader->diagnostics, DIAGNOSTIC_UNWIND_NO_BINARY, "first: %s", identity->path);
        return UNWIND_STUCK;
    }
    vec_extend(&stacks->rules, (size_t)frame.code + 1);
    struct known_rules *known = &stacks->rules.items[frame.code];
    if (!known->tried) {
        const struct code_row *code = code_at(stacks->locations, frame.code);
        *known = (struct known_rules){unwind_table_rules(table, state->arch, code->offset - code->is_return),
                                      true};
    }
    return unwind_step(state, known->rules);
}

bool dwarf_stacks_unwind(struct dwarf_stacks *stacks, struct unwind_state *state, const struct space *space,
                         bool skip_first, struct frames *callers)
{
    enum unwind_step step = UNWIND_MOVED;
    for (size_t depth = 0; step == UNWIND_MOVED && depth < LIMIT_STACK_DEPTH / 2; depth++) {
        struct location frame = locate(stacks->locations, space, state->pc,
                                       ORIGIN_DWARF | (state->pc_is_return ? RETURN_ADDRESS : 0));
        if (depth && !frame.binary) /* not code, so the step before went wrong */
            return false;
        if (depth || !skip_first)
            vec_push(callers, frame.id);
        step = leave(stacks, state, frame);
    }
    return step == UNWIND_AT_ROOT;
}

void dwarf_stacks_free(struct dwarf_stacks *stacks)
{
    vec_each (opened, &stacks->tables)
        unwind_table_close(opened->table);
    vec_free(&stacks->tables);
    vec_free(&stacks->rules);
    finder_deinit(&stacks->finder);
}
