#include "base/intern.h"

#include "base/memory.h"

static void place(struct interner *table, struct intern_slot slot)
{
    uint32_t at = slot.hash;
    while (table->slots[at & table->mask].id)
        at++;
    table->slots[at & table->mask] = slot;
}

static void grow_slots(struct interner *table)
{
    struct intern_slot *old = table->slots;
    size_t old_size = old ? (size_t)table->mask + 1 : 0;
    size_t size = old ? old_size * 2 : 16;
    if (size > UINT32_MAX)
        out_of_memory();
    table->slots = xcalloc_for_random_access(size, sizeof *old);
    table->mask = (uint32_t)(size - 1);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].id)
            place(table, old[i]);
    free(old);
}

void interner_reserve(struct interner *table, size_t slots)
{
    while (!table->slots || table->mask < slots - 1)
        grow_slots(table);
}

uint32_t interner_add(struct interner *table, uint32_t hash, size_t item_size)
{
    if (!table->slots || table->count >= table->mask / 8 * 5)
        grow_slots(table);
    if (table->count == table->capacity)
        table->items = vec_grow(table->items, &table->capacity, table->count + 1, item_size);
    uint32_t id = ++table->count;
    memset(interner_item(table, id, item_size), 0, item_size);
    place(table, (struct intern_slot){hash, id});
    return id;
}

void interner_clear(struct interner *table)
{
    if (table->slots)
        memset(table->slots, 0, ((size_t)table->mask + 1) * sizeof *table->slots);
    table->count = 0;
}

void interner_free(struct interner *table)
{
    free(table->slots);
    free(table->items);
    *table = (struct interner){0};
}
