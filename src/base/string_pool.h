/* Interned strings: each distinct text has a dense id, counted from 1, and an address that stays. */
#pragma once

#include "base/arena.h"
#include "base/intern.h"

/* All zeros is an empty pool. */
struct string_pool {
    struct interner table;
    struct arena texts;
};

uint32_t string_pool_add(struct string_pool *pool, struct span text);
/* The same for a terminated text; NULL has id 0. */
uint32_t string_pool_id(struct string_pool *pool, const char *text);
/* NULL for id 0. */
const char *string_pool_text(const struct string_pool *pool, uint32_t id);
/* The id of a text that string_pool_text() gave, without a look-up. */
static inline uint32_t string_pool_id_of(const char *pooled)
{
    uint32_t id;
    memcpy(&id, pooled - sizeof id, sizeof id);
    return id;
}

void string_pool_free(struct string_pool *pool);
