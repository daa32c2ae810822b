#include "symbols/symbol_table.h"

/* How many symbols back a look-up searches for one that encloses others. */
enum { MAX_NESTED = 8 };

void symbol_table_add(struct symbol_table *table, struct symbol symbol, struct span name)
{
    symbol.name = arena_text(&table->names, name);
    vec_push(&table->symbols, symbol);
}

static int by_start_then_best(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->has_size != b->has_size)
        return COMPARE(b->has_size, a->has_size);
    return a->merit != b->merit ? COMPARE(b->merit, a->merit) : strcmp(a->name, b->name);
}

static bool is_sorted(const struct symbol_table *table)
{
    for (size_t i = 1; i < table->symbols.count; i++)
        if (by_start_then_best(&table->symbols.items[i - 1], &table->symbols.items[i]) > 0)
            return false;
    return true;
}

void symbol_table_finish(struct symbol_table *table)
{
    if (!is_sorted(table))
        vec_sort(&table->symbols, by_start_then_best);
    struct symbol *all = table->symbols.items;
    size_t kept = 0;
    vec_each (symbol, &table->symbols) {
        struct symbol *last = kept ? &all[kept - 1] : NULL;
        bool is_inner_label = last && last->has_size && !symbol->has_size && symbol->start < last->end;
        if (last && symbol->start == last->start && strcmp(symbol->name, last->name) != 0)
            vec_push(&table->aliases, *symbol);
        else if (last && symbol->start == last->start)
            last->is_repeated |= last->is_local && symbol->is_local;
        if (last && (symbol->start == last->start || is_inner_label))
            continue;
        if (last && !last->has_size)
            last->end = MIN(last->end, symbol->start);
        all[kept++] = *symbol;
    }
    table->symbols.count = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->symbols.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->symbols.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= MIN(low, MAX_NESTED); back++)
        if (address < table->symbols.items[low - back].end)
            return &table->symbols.items[low - back];
    return NULL;
}

const struct symbol *symbol_table_aliases(const struct symbol_table *table, const struct symbol *symbol,
                                          size_t *count)
{
    size_t low = 0;
    for (size_t high = table->aliases.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->aliases.items[middle].start < symbol->start)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0;
         low + *count < table->aliases.count && table->aliases.items[low + *count].start == symbol->start;)
        ++*count;
    return *count ? table->aliases.items + low : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    vec_free(&table->symbols);
    vec_free(&table->aliases);
    arena_free(&table->names);
}
