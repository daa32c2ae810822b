#include "base/arena.h"

enum { BLOCK_SIZE = 32 << 10, ALIGNMENT = 8 };

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->next || size > arena->left) {
        vec_push(&arena->blocks, xcalloc(1, MAX(size, BLOCK_SIZE)));
        arena->next = *vec_last(&arena->blocks);
        arena->left = MAX(size, BLOCK_SIZE);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

char *arena_text(struct arena *arena, struct span text)
{
    return memcpy(arena_alloc(arena, text.length + 1), text.text, text.length);
}

void arena_free(struct arena *arena)
{
    vec_each (block, &arena->blocks)
        free(*block);
    vec_free(&arena->blocks);
    *arena = (struct arena){0};
}
