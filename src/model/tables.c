#include "model/tables.h"

#include <inttypes.h>
#include <stdio.h>

/* Only a damaged database nests deeper. */
enum { MAX_NESTING = 256 };

#define ARRAY(member)                                                                                        \
    {                                                                                                        \
        offsetof(struct tables, member), sizeof(*((struct tables *)0)->member.items)                         \
    }

static const struct {
    size_t offset, row_size;
} arrays[TABLE_COUNT] = {
    [TABLE_DIAGNOSTICS] = ARRAY(diagnostics),
    [TABLE_EVENTS] = ARRAY(events),
    [TABLE_PROCESSES] = ARRAY(processes),
    [TABLE_MAPPINGS] = ARRAY(mappings),
    [TABLE_UNMAPPINGS] = ARRAY(unmappings),
    [TABLE_BINARIES] = ARRAY(binaries),
    [TABLE_CODE] = ARRAY(code),
    [TABLE_LOCATIONS] = ARRAY(locations),
    [TABLE_CALLERS] = ARRAY(callers),
    [TABLE_STACKS] = ARRAY(stacks),
    [TABLE_CONTEXTS] = ARRAY(contexts),
    [TABLE_ACCESSES] = ARRAY(accesses),
    [TABLE_AREAS] = ARRAY(areas),
    [TABLE_EDGES] = ARRAY(edges),
    [TABLE_NAMES] = ARRAY(names),
    [TABLE_SOURCES] = ARRAY(sources),
    [TABLE_INLINES] = ARRAY(inlines),
    [TABLE_VARIABLES] = ARRAY(variables),
    [TABLE_FIELDS] = ARRAY(fields),
    [TABLE_ALIASES] = ARRAY(aliases),
};

struct row_array *table_array(const struct tables *tables, enum table table)
{
    return arrays[table].offset ? (struct row_array *)(void *)((char *)tables + arrays[table].offset) : NULL;
}

const void *table_row(const struct tables *tables, enum table table, uint64_t id)
{
    const struct row_array *array = table_array(tables, table);
    return array->items + (id < array->count ? id : 0) * arrays[table].row_size;
}

uint64_t code_label(const struct tables *tables, uint64_t code)
{
    const struct code_row *row = vec_at(&tables->code, code);
    const char *symbol = name_at(tables, vec_at(&tables->sources, code)->symbol);
    if (symbol || row == tables->code.items)
        return pooled_word(symbol);
    if (row->binary) {
        uint64_t binary = pooled_word(binary_of_code(tables, code)->short_name);
        return pattern_word(tables->texts, text_pattern(tables->texts, binary, NUMERAL_OFFSET, 0),
                            row->offset);
    }
    struct short_text address;
    snprintf(address.text, sizeof address.text, "0x%" PRIx64, row->offset);
    return text_word(tables->texts, row->is_return ? "[unknown]" : address.text); /* such callers are noise */
}

uint32_t unknown_code_of(const struct tables *tables)
{
    for (uint32_t code = 1; code < tables->code.count; code++)
        if (!tables->code.items[code].binary && tables->code.items[code].is_return)
            return code;
    return 0;
}

size_t inlines_of_code(const struct tables *tables, uint64_t code, size_t *first)
{
    const struct inline_row *rows = tables->inlines.items;
    size_t low = 0;
    for (size_t high = tables->inlines.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (rows[middle].code < code)
            low = middle + 1;
        else
            high = middle;
    }
    *first = low;
    while (low < tables->inlines.count && rows[low].code == code)
        low++;
    return low - *first;
}

/* Starts are sorted as SQLite sorts them, which is with their sign. */
static const struct extent_row *extent_at(const struct extents *extents, uint32_t owner, uint64_t position)
{
    size_t low = 0;
    for (size_t high = extents->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct extent_row *extent = &extents->items[middle];
        if (extent->owner < owner || (extent->owner == owner && (int64_t)extent->start <= (int64_t)position))
            low = middle + 1;
        else
            high = middle;
    }
    const struct extent_row *found = low ? &extents->items[low - 1] : NULL;
    return found && found->owner == owner && position - found->start < found->size ? found : NULL;
}

const struct extent_row *variable_at(const struct tables *tables, uint64_t area, uint64_t addr,
                                     uint64_t *offset)
{
    const struct area_row *row = vec_at(&tables->areas, area);
    if (!row->binary || row->bias == UNKNOWN)
        return NULL;
    const struct extent_row *variable = extent_at(&tables->variables, row->binary, addr - row->bias);
    *offset = variable ? addr - row->bias - variable->start : 0;
    return variable;
}

/* Steps from a variable down to the part at an offset. */
struct descent {
    const struct extent_row *part;
    uint64_t rest;  /* the offset in that part */
    uint64_t index; /* if the part is an array */
    int depth;
};

static bool descend(const struct tables *tables, struct descent *d)
{
    const struct extent_row *part =
        d->part->type && d->depth++ < MAX_NESTING ? extent_at(&tables->fields, d->part->type, d->rest) : NULL;
    if (!part)
        return false;
    d->part = part;
    d->index = part->stride ? d->rest / part->stride : 0;
    d->rest -= part->stride ? d->index * part->stride : part->start;
    return true;
}

struct member member_at(const struct tables *tables, uint64_t area, uint64_t addr)
{
    uint64_t offset = 0;
    const struct extent_row *variable = variable_at(tables, area, addr, &offset);
    if (!variable || !variable->type)
        return (struct member){0};
    struct member member = {{variable, offset}, 0};
    struct descent d = {.part = variable, .rest = offset};
    for (bool in_array = false; descend(tables, &d); in_array |= d.part->stride != 0) {
        if (d.part->stride && !in_array) {
            member.index = d.index;
            member.shape.offset -= d.index * d.part->stride;
        }
    }
    return member;
}

bool spell_member(const struct tables *tables, struct member_shape shape, struct text *before,
                  struct text *after)
{
    struct text *path = before;
    text_add(path, shape.variable->name ? shape.variable->name : "");
    for (struct descent d = {.part = shape.variable, .rest = shape.offset}; descend(tables, &d);) {
        if (!d.part->stride) {
            text_add(path, d.part->name ? d.part->name : "");
        } else if (path == after) {
            text_format(path, "[%" PRIu64 "]", d.index);
        } else {
            text_add(before, "[");
            text_add(path = after, "]");
        }
    }
    return path == after;
}
