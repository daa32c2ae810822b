#include "base/string_pool.h"

#include <xxhash.h>

/* At 128 bits the hash stands for the text, as the digest stands for a recording. */
struct pooled {
    XXH128_hash_t hash;
    const char *text;
};

uint32_t string_pool_add(struct string_pool *pool, struct span text)
{
    XXH128_hash_t hash = XXH3_128bits(text.text, text.length);
    uint32_t id = intern_find(&pool->table, struct pooled, &hash);
    if (id)
        return id;
    char *copy = arena_alloc(&pool->texts, sizeof id + text.length + 1);
    id = intern(&pool->table, struct pooled, &hash, NULL);
    memcpy(copy, &id, sizeof id);
    interned(&pool->table, struct pooled, id)->text = copy + sizeof id;
    if (text.length)
        memcpy(copy + sizeof id, text.text, text.length);
    return id;
}

uint32_t string_pool_id(struct string_pool *pool, const char *text)
{
    return text ? string_pool_add(pool, span_of(text)) : 0;
}

const char *string_pool_text(const struct string_pool *pool, uint32_t id)
{
    return id ? interned(&pool->table, struct pooled, id)->text : NULL;
}

void string_pool_free(struct string_pool *pool)
{
    interner_free(&pool->table);
    arena_free(&pool->texts);
}
