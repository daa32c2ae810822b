#include <ctype.h>

#include "model/declaring.h"

/* A key of reports goes before the column of its name. */
static const struct column_list *const key_lists[] = {
    &report_keys,          &sample_columns, &later_sample_columns, &memory_columns, &data_columns,
    &later_memory_columns, &op_columns,     &fetch_columns,        &blame_columns,  &pattern_columns};

const struct column_info *find_column(enum view view, const char *name)
{
    const struct column_info *column;
    for (size_t i = 0; (column = view_column(view, i)) && strcmp(column->name, name) != 0; i++)
        continue;
    return column;
}

static const struct column_info *find_in(const struct column_list *list, const char *word)
{
    for (const struct column_info *key = list->items; key < list->items + list->count; key++)
        if (strcmp(key->name, word) == 0 || (key->aliases && has_word(key->aliases, word)))
            return key;
    return NULL;
}

const struct column_info *find_key(struct span name, enum view preferred)
{
    AUTO_FREE char *word = xstrndup(name.text, name.length);
    for (char *letter = word; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
    const struct column_info *key =
        preferred == VIEW_IBS_FETCH_SAMPLES ? find_in(&fetch_columns, word) : NULL;
    for (size_t i = 0; !key && i < LENGTH(key_lists); i++)
        key = find_in(key_lists[i], word);
    return key;
}

const struct column_info *key_at(size_t index)
{
    for (size_t i = 0; i < LENGTH(key_lists); i++)
        for (const struct column_info *key = key_lists[i]->items;
             key < key_lists[i]->items + key_lists[i]->count; key++)
            if (find_key(span_of(key->name), VIEW_SAMPLES) == key && !index--)
                return key;
    return NULL;
}

bool key_is_about_memory(const struct column_info *key)
{
    return key->fields &
           (NEEDS(access) | NEEDS(area) | NEEDS(addr) | NEEDS(phys_addr) | NEEDS(latency) | NEEDS(latencies) |
            NEEDS_BLOCK(allocation) | NEEDS_BLOCK(kind) | NEEDS_BLOCK(offset));
}

uint64_t look_up_column(const struct column_info *column, const struct tables *tables, uint64_t id)
{
    if (column->look_up)
        return column->look_up(tables, id);
    const char *member = (const char *)table_row(tables, column->table, id) + column->member.offset;
    if (column->type == COLUMN_TEXT)
        return pooled_word(*(const char *const *)(const void *)member);
    uint64_t value = column->member.size == sizeof(uint64_t) ? *(const uint64_t *)(const void *)member
                                                             : *(const uint32_t *)(const void *)member;
    return known_if(id && (value || !column->zero_is_null), value);
}

static void pick_bits(const struct column_info *column, const struct batch *batch, uint64_t *values)
{
    const uint64_t *field = batch->fields[field_of_column(column)];
    const uint64_t *validity = batch->fields[FIELD(ibs_valid)];
    uint64_t mask = column->width ? (UINT64_C(1) << column->width) - 1 : UINT64_MAX;
    uint64_t valid = column->valid;
    unsigned shift = column->shift;
    batch_each (row, batch)
        values[row] =
            known_if((field[row] != UNKNOWN) & (!valid || validity[row] & valid), field[row] >> shift & mask);
}

void derive_column(const struct column_info *column, const struct tables *tables, const struct batch *batch,
                   uint64_t *values)
{
    if (column->compute)
        column->compute(tables, batch, values);
    else
        pick_bits(column, batch, values);
    if (column->zero_is_null)
        batch_each (row, batch)
            values[row] = known_if(values[row], values[row]);
}
