#include "query/variables.h"

/* Only a damaged database nests deeper. */
enum { MAX_NESTING = 256 };

static void add_area(void *context, uint32_t id, sqlite3_value **values)
{
    struct variables *variables = context;
    vec_extend(&variables->areas, (size_t)id + 1);
    variables->areas.items[id] =
        (struct area_binding){(uint32_t)sqlite3_value_int64(values[0]), sqlite3_value_int64(values[1])};
}

static struct error *load_extents(struct variables *variables, struct select rows, struct extents *extents)
{
    while (select_next(&rows)) {
        const char *name = select_text(&rows, 5);
        vec_push(extents, (struct extent){select_id(&rows, 0), select_id(&rows, 1), select_integer(&rows, 2),
                                          select_integer(&rows, 3), select_integer(&rows, 4),
                                          arena_text(&variables->names, span_of(name ? name : ""))});
    }
    return select_end(&rows);
}

struct error *variables_load(struct variables *variables, struct database *database, long long base)
{
    variables_free(variables);
    TRY(scan_table(database, base, "_areas", "iif(bias IS NULL, 0, binary_id), bias", add_area, variables));
    TRY(load_extents(variables,
                     select_rows(database,
                                 "SELECT binary_id, type_id, start, size, 0, name FROM _variables "
                                 "WHERE binary_id " IN_RECORDING " ORDER BY binary_id, start",
                                 ID_RANGE(base)),
                     &variables->variables));
    return load_extents(variables,
                        select_rows(database,
                                    "SELECT type_id, inner_type_id, start, size, stride, name FROM _fields "
                                    "WHERE type_id " IN_RECORDING " ORDER BY type_id, start",
                                    ID_RANGE(base)),
                        &variables->fields);
}

static const struct extent *extent_at(const struct extents *extents, uint32_t owner, int64_t position)
{
    size_t low = 0;
    for (size_t high = extents->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct extent *extent = &extents->items[middle];
        if (extent->owner < owner || (extent->owner == owner && extent->start <= position))
            low = middle + 1;
        else
            high = middle;
    }
    const struct extent *found = low ? &extents->items[low - 1] : NULL;
    return found && found->owner == owner &&
                   (uint64_t)position - (uint64_t)found->start < (uint64_t)found->size
               ? found
               : NULL;
}

const struct extent *variable_at(const struct variables *variables, uint64_t area, uint64_t addr,
                                 int64_t *offset)
{
    if (area >= variables->areas.count || !variables->areas.items[area].binary)
        return NULL;
    struct area_binding binding = variables->areas.items[area];
    int64_t position = (int64_t)(addr - (uint64_t)binding.bias);
    const struct extent *variable = extent_at(&variables->variables, binding.binary, position);
    if (variable)
        *offset = (int64_t)((uint64_t)position - (uint64_t)variable->start);
    return variable;
}

bool add_member_path(const struct variables *variables, const struct extent *variable, int64_t offset,
                     struct text *path)
{
    if (!variable->type)
        return false;
    text_add(path, variable->name);
    const struct extent *part = variable;
    for (int depth = 0;
         depth < MAX_NESTING && part->type && (part = extent_at(&variables->fields, part->type, offset));
         depth++) {
        if (part->stride > 0) {
            char index[24] = "[";
            char *end = write_decimal(index + 1, (uint64_t)(offset / part->stride));
            *end++ = ']';
            text_add_bytes(path, index, (size_t)(end - index));
            offset %= part->stride;
        } else {
            text_add(path, part->name);
            offset -= part->start;
        }
    }
    return true;
}

void variables_free(struct variables *variables)
{
    vec_free(&variables->areas);
    vec_free(&variables->variables);
    vec_free(&variables->fields);
    arena_free(&variables->names);
}
