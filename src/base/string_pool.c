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
    bool added;
    uint32_t id = intern(&pool->table, struct pooled, &hash, &added);
    if (added)
        interned(&pool->table, struct pooled, id)->text = arena_text(&pool->texts, text);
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
