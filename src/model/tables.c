#include "model/tables.h"

#include <inttypes.h>
#include <stdio.h>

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
    [TABLE_ORIGINS] = ARRAY(origins),
    [TABLE_SITES] = ARRAY(sites),
    [TABLE_BLOCK_KINDS] = ARRAY(block_kinds),
    [TABLE_BLOCK_TYPES] = ARRAY(block_types),
    [TABLE_FUNCTIONS] = ARRAY(functions),
    [TABLE_TYPES] = ARRAY(types),
    [TABLE_LEAVES] = ARRAY(leaves),
    [TABLE_TARGETS] = ARRAY(targets),
    [TABLE_MEMBERS] = ARRAY(members),
    [TABLE_USES] = ARRAY(uses),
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

/* Contexts are numbered in the order of their first samples. */
void find_last_names(struct tables *tables)
{
    struct last_name {
        uint64_t tid;
        const char *comm;
    };
    CLEANUP(interner_free) struct interner threads = {0};
    for (size_t id = tables->contexts.count; id-- > 1;) {
        struct context_row *context = &tables->contexts.items[id];
        struct last_name *last = intern_item(&threads, struct last_name, &context->tid, NULL);
        context->last_comm = last->comm = last->comm ? last->comm : context->comm;
    }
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
