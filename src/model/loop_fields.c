#include "model/loop_fields.h"

static bool is_used(const struct use_row *use, const struct use_row *end, const struct leaf_row *leaf)
{
    uint64_t size = leaf->stride ? leaf->stride * MAX(leaf->count, 1) : MAX(leaf->size, 1);
    for (; use < end; use++)
        if (use->type == leaf->type && use->offset < leaf->offset + size &&
            leaf->offset < use->offset + MAX(use->size, 1))
            return true;
    return false;
}

struct loop_fields find_loop_fields(const struct tables *tables, uint32_t code, uint32_t type,
                                    struct text *names)
{
    uint32_t region = vec_at(&tables->targets, code)->region;
    const struct use_row *first = NULL;
    const struct use_row *end = NULL;
    vec_each (use, &tables->uses) {
        first = first || use->region != region ? first : use;
        end = use->region == region ? use + 1 : end;
    }
    struct loop_fields fields = {0};
    uint64_t line = tables->recording->line_mask + 1;
    uint64_t covered = 0;
    vec_each (leaf, &tables->leaves) {
        if (!first || leaf->type != type || !leaf->path || !is_used(first, end, leaf))
            continue;
        uint64_t start = MAX(leaf->offset, covered);
        uint64_t stop = MAX(leaf->offset + leaf->size * MAX(leaf->count, 1), start);
        fields.bytes += stop - start;
        fields.lines += (stop + line - 1) / line -
                        MIN(MAX(start / line, (covered + line - 1) / line), (stop + line - 1) / line);
        covered = stop;
        if (names)
            text_add_item(names, ", ", leaf->path);
    }
    return fields;
}
