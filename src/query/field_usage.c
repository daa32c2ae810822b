#include "query/field_usage.h"

void usage_begin(struct type_usage *usage, const struct tables *tables, uint32_t type)
{
    usage->name = tables->types.items[type].name;
    usage->size = known_or(tables->types.items[type].size, 0);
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

struct field_use *usage_field(struct type_usage *usage, uint64_t offset, const char *data_field)
{
    struct field_use *first = NULL;
    vec_each (field, &usage->fields) {
        if (!covers(&field->leaf, offset, field == vec_last(&usage->fields)))
            continue;
        AUTO_FREE char *ending = xformat(".%s%s", field->leaf.path, field->leaf.element_size ? "[*]" : "");
        if (data_field && ends_with(data_field, ending))
            return field;
        first = first ? first : field;
    }
    return first;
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
    vec_free(&usage->fields);
}
