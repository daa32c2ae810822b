/* Many small allocations that never move and are freed together. */
#pragma once

#include "base/cursor.h"
#include "base/memory.h"

/* All zeros is an empty arena. */
struct arena {
    VEC(char *) blocks;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for any of our structs. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
/* A terminated copy. */
NEVER_NULL char *arena_text(struct arena *arena, struct span text);
void arena_free(struct arena *arena);
