/*
 * Interning: gives each distinct key a dense id, counted from 1. Id 0 means "none" everywhere.
 *
 * An item is a key followed by any data of the caller's, which starts as zeros. Keys are compared as
 * bytes, so they have no padding, and their size is a multiple of 4. The hot path is inline so that
 * the compiler specialises it for each key size.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct intern_slot {
    uint32_t hash, id;
};

/* All zeros is an empty table. */
struct interner {
    struct intern_slot *slots;
    char *items; /* moves as the table grows */
    uint32_t mask, count;
    size_t capacity;
};

/* A number for each id of a table. Any other id, as in a damaged database, has 0. */
struct id_map {
    uint32_t *items;
    size_t count, capacity;
};

static inline uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    return id < map->count ? map->items[id] : 0;
}

/* Appends a zeroed item and returns its id. */
uint32_t interner_add(struct interner *table, uint32_t hash, size_t item_size);
/* Gives the table at least so many slots. */
void interner_reserve(struct interner *table, size_t slots);
/* Forgets all items, and keeps the memory. */
void interner_clear(struct interner *table);
void interner_free(struct interner *table);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint32_t hash_key(const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        if (size - at >= 8)
            memcpy(&word, (const char *)key + at, 8);
        else
            memcpy(&word, (const char *)key + at, 4);
        hash = hash_mix(hash, word);
    }
    return (uint32_t)hash_mix(hash, 0);
}

static inline void *interner_item(const struct interner *table, uint32_t id, size_t item_size)
{
    return table->items + (id - 1) * item_size;
}

static inline __attribute__((always_inline)) uint32_t
interner_find(const struct interner *table, const void *key, size_t key_size, size_t item_size)
{
    if (!table->count)
        return 0;
    uint32_t hash = hash_key(key, key_size);
    for (uint32_t at = hash;; at++) {
        struct intern_slot slot = table->slots[at & table->mask];
        if (!slot.id ||
            (slot.hash == hash && memcmp(interner_item(table, slot.id, item_size), key, key_size) == 0))
            return slot.id;
    }
}

/* `added`, unless NULL, tells whether the key is new. */
static inline __attribute__((always_inline)) uint32_t
interner_put(struct interner *table, const void *key, size_t key_size, size_t item_size, bool *added)
{
    uint32_t id = interner_find(table, key, key_size, item_size);
    if (added)
        *added = !id;
    if (!id) {
        id = interner_add(table, hash_key(key, key_size), item_size);
        memcpy(interner_item(table, id, item_size), key, key_size);
    }
    return id;
}

static inline void interner_prefetch(const struct interner *table, uint32_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash & table->mask], 1);
}

/* The item that a look-up will most likely compare with. It pays once the slot itself has been prefetched. */
static inline void interner_prefetch_item(const struct interner *table, uint32_t hash, size_t item_size)
{
    struct intern_slot slot = table->slots ? table->slots[hash & table->mask] : (struct intern_slot){0};
    if (slot.id && slot.hash == hash) {
        __builtin_prefetch(interner_item(table, slot.id, item_size), 1);
        __builtin_prefetch((char *)interner_item(table, slot.id, item_size) + item_size - 1, 1);
    }
}

/* `type` is the item's type: the key's own, or a struct that starts with the key. */
#define intern(table, type, key, added) interner_put(table, key, sizeof *(key), sizeof(type), added)
#define intern_find(table, type, key) interner_find(table, key, sizeof *(key), sizeof(type))
#define intern_prefetch(table, key) interner_prefetch(table, hash_key(key, sizeof *(key)))
#define interned(table, type, id) ((type *)interner_item(table, id, sizeof(type)))
#define intern_item(table, type, key, added) interned(table, type, intern(table, type, key, added))
