#include "query/frame_filter.h"

#include "model/frame_names.h"
#include "query/forest.h"

static void mark_code(const struct tables *tables, const char *names, struct id_set *code)
{
    CLEANUP(frame_matcher_free) struct frame_matcher matcher = {.patterns = names, .tables = tables};
    mark_aliased_code(tables, names, code);
    for (uint32_t id = 1; id < code->count; id++)
        code->items[id] |= frame_matches(&matcher, id, vec_at(&tables->sources, id)->symbol);
    vec_each (inlined, &tables->inlines)
        if (inlined->code < code->count && inlined->symbol)
            code->items[inlined->code] |= frame_matches(&matcher, inlined->code, inlined->symbol);
}

struct error *narrow_by_frame(struct dataset *dataset, const char *names, bool must_have,
                              struct id_set *stacks)
{
    TRY(dataset_load(dataset, CODE_TABLES | TABLE_BIT(TABLE_INLINES) | TABLE_BIT(TABLE_ALIASES)));
    AUTO_VEC struct id_set code = {0};
    mark_code(&dataset->tables, names, &code);
    CLEANUP(forest_free) struct forest forest = {.ignores_lens = true};
    TRY(forest_add(&forest, dataset, NULL));
    AUTO_FREE bool *has = xcalloc(forest.rows.count, sizeof *has);
    for (size_t row = 1; row < forest.rows.count; row++) {
        has[row] = has[forest.rows.items[row].parent];
        for (size_t slot = 0; slot < FRAMES_PER_ROW; slot++)
            has[row] |= id_set_has(&code, forest.rows.items[row].frames[slot]);
    }
    while (stacks->count < forest.row_of_stack.count)
        vec_push(stacks, true);
    for (size_t stack = 0; stack < forest.row_of_stack.count; stack++)
        stacks->items[stack] &= has[forest.row_of_stack.items[stack]] == must_have;
    return NULL;
}
