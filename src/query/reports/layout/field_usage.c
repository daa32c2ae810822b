#include "query/reports/layout/field_usage.h"

void usage_begin(struct type_usage *usage, const struct tables *tables, uint32_t type)
{
    usage->type = tables->types.items[type];
    usage->type.size = known_or(usage->type.size, 0);
    vec_each (member, &tables->members)
        if (member->type == type)
            vec_push(&usage->members, *member);
    usage->line_size = tables->recording->line_mask + 1;
    vec_each (leaf, &tables->leaves)
        if (leaf->type == type && leaf->path)
            vec_push(&usage->fields, (struct field_use){.leaf = *leaf});
}

static bool covers(const struct leaf_row *leaf, uint64_t offset, bool is_last)
{
    uint64_t distance = offset - leaf->offset;
    if (offset < leaf->offset || (leaf->stride && leaf->count && distance / leaf->stride >= leaf->count))
        return false;
    return (leaf->stride ? distance % leaf->stride : distance) < leaf->size ||
           (is_last && leaf->element_size);
}

/* They go by the path that they have in common, which is that of their union; or else by all of theirs. */
static struct field_use *overlap_of(struct type_usage *usage, struct field_use *const *fields, size_t count)
{
    enum { MOST_NAMED = 4 };
    struct leaf_row leaf = {.offset = fields[0]->leaf.offset};
    size_t common = strlen(fields[0]->leaf.path);
    AUTO_TEXT all = {0};
    for (size_t i = 0; i < count; i++) {
        const char *path = fields[i]->leaf.path;
        while (common && (strncmp(path, fields[0]->leaf.path, common) != 0 || path[common] != '.'))
            common--;
        if (i <= MOST_NAMED)
            text_add_item(&all, "|", i < MOST_NAMED ? path : "...");
        leaf.size = MAX(leaf.size, fields[i]->leaf.offset + fields[i]->leaf.size - leaf.offset);
        fields[i]->is_in_doubt = true;
    }
    struct span path = common ? (struct span){fields[0]->leaf.path, common} : span_of(text_string(&all));
    vec_each (known, &usage->overlaps)
        if (known->leaf.offset == leaf.offset && span_is(path, known->leaf.path))
            return known;
    leaf.path = arena_text(&usage->paths, path);
    vec_push(&usage->overlaps, (struct field_use){.leaf = leaf});
    return vec_last(&usage->overlaps);
}

struct field_use *usage_field(struct type_usage *usage, uint64_t offset, const char *data_field)
{
    AUTO_VEC VEC(struct field_use *) fitting = {0};
    vec_each (field, &usage->fields) {
        if (!covers(&field->leaf, offset, field == vec_last(&usage->fields)))
            continue;
        AUTO_FREE char *ending = xformat(".%s%s", field->leaf.path, field->leaf.element_size ? "[*]" : "");
        if (data_field && ends_with(data_field, ending))
            return field;
        vec_push(&fitting, field);
    }
    return fitting.count > 1 ? overlap_of(usage, fitting.items, fitting.count)
           : fitting.count   ? fitting.items[0]
                             : NULL;
}

/* Uses come by rising thread. */
void usage_add(struct field_use *field, struct thread_use use)
{
    if (!field->threads.count || vec_last(&field->threads)->thread != use.thread)
        vec_push(&field->threads, (struct thread_use){.thread = use.thread});
    vec_last(&field->threads)->samples += use.samples;
    vec_last(&field->threads)->writes += use.writes;
}

void usage_free(struct type_usage *usage)
{
    vec_each (field, &usage->fields)
        vec_free(&field->threads);
    vec_each (overlap, &usage->overlaps)
        vec_free(&overlap->threads);
    vec_free(&usage->fields);
    vec_free(&usage->overlaps);
    arena_free(&usage->paths);
    vec_free(&usage->members);
    vec_free(&usage->reach);
    interner_free(&usage->clashes);
}
