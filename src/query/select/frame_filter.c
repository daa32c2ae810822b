#include "query/select/frame_filter.h"

#include "model/frame_names.h"
#include "query/stacks/forest.h"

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

static void keep_stacks(const struct forest *forest, const uint32_t *of_row, uint32_t wanted,
                        struct id_set *stacks)
{
    while (stacks->count < forest->row_of_stack.count)
        vec_push(stacks, true);
    for (size_t stack = 0; stack < forest->row_of_stack.count; stack++)
        stacks->items[stack] &= of_row[forest->row_of_stack.items[stack]] == wanted;
}

static void keep_by_code(const struct forest *forest, const struct id_set *code, bool must_have,
                         struct id_set *stacks)
{
    AUTO_FREE uint32_t *has = xcalloc(forest->rows.count, sizeof *has);
    for (size_t row = 1; row < forest->rows.count; row++) {
        has[row] = has[forest->rows.items[row].parent];
        for (size_t slot = 0; slot < FRAMES_PER_ROW; slot++)
            has[row] |= id_set_has(code, forest->rows.items[row].frames[slot]);
    }
    keep_stacks(forest, has, must_have, stacks);
}

struct error *narrow_by_frame(struct dataset *dataset, const char *names, bool must_have,
                              struct id_set *stacks)
{
    TRY(dataset_load(dataset, CODE_TABLES | TABLE_BIT(TABLE_INLINES) | TABLE_BIT(TABLE_ALIASES)));
    AUTO_VEC struct id_set code = {0};
    mark_code(&dataset->tables, names, &code);
    CLEANUP(forest_free) struct forest forest = {.ignores_lens = true};
    TRY(forest_add(&forest, dataset, NULL));
    keep_by_code(&forest, &code, must_have, stacks);
    return NULL;
}

struct error *narrow_by_search(struct dataset *dataset, const char *text, struct id_set *stacks)
{
    const struct tables *tables = &dataset->tables;
    TRY(dataset_load(dataset, CODE_TABLES));
    CLEANUP(forest_free) struct forest forest = {0};
    TRY(forest_add(&forest, dataset, NULL));
    AUTO_VEC struct id_set code = {0};
    AUTO_TEXT scratch = {0};
    vec_extend(&code, tables->code.count);
    for (size_t id = 1; id < code.count; id++)
        code.items[id] =
            strcasestr(word_text(tables->texts, code_label(tables, id), &scratch) ?: "", text) != NULL;
    keep_by_code(&forest, &code, true, stacks);
    return NULL;
}

#define OFF_PATH UINT32_MAX

/* How many steps of the path a stack has taken once it has gone through a row. */
static uint32_t follow_row(const struct tables *tables, struct strings path, const struct forest_row *row,
                           uint32_t steps, struct text *scratch)
{
    for (size_t slot = FRAMES_PER_ROW; slot-- && steps < path.count;) {
        if (!row->frames[slot])
            continue;
        const char *name = word_text(tables->texts, code_label(tables, row->frames[slot]), scratch);
        steps = same_text(name, path.items[steps]) ? steps + 1 : OFF_PATH;
    }
    return steps;
}

struct error *narrow_by_call_path(struct dataset *dataset, struct strings path, struct id_set *stacks)
{
    TRY(dataset_load(dataset, CODE_TABLES));
    CLEANUP(forest_free) struct forest forest = {0};
    TRY(forest_add(&forest, dataset, NULL));
    AUTO_TEXT scratch = {0};
    AUTO_FREE uint32_t *steps = xcalloc(forest.rows.count, sizeof *steps);
    for (size_t id = 1; id < forest.rows.count; id++) {
        const struct forest_row *row = &forest.rows.items[id];
        steps[id] = follow_row(&dataset->tables, path, row, steps[row->parent], &scratch);
    }
    keep_stacks(&forest, steps, (uint32_t)path.count, stacks);
    return NULL;
}
