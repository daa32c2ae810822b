/*
 * Lets a program tell `perfdb track` about the blocks that its own pools and arenas hand out. Call these from
 * the pool's own functions; a block's site is then the code that called the pool. It needs no library, and
 * does nothing but test a variable when nobody tracks. For C99 or C++, with gcc or clang.
 *
 *     void *arena_take(struct arena *arena, size_t size)
 *     {
 *         void *block = arena->next;
 *         arena->next += size;
 *         perfdb_pool_alloc(block, size);
 *         return block;
 *     }
 *
 * Blocks end by themselves when the memory under them is freed or unmapped.
 */
#ifndef PERFDB_POOL_H
#define PERFDB_POOL_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

#define PERFDB_POOL_INLINE static inline __attribute__((always_inline, unused))

enum perfdb_pool_event { PERFDB_POOL_ALLOC, PERFDB_POOL_FREE, PERFDB_POOL_CLEAR };
typedef void (*perfdb_pool_hook)(int event, const void *address, size_t size);

PERFDB_POOL_INLINE void perfdb_pool_tell(int event, const void *address, size_t size)
{
    static perfdb_pool_hook known_hook;
    static int has_asked;
    if (!__atomic_load_n(&has_asked, __ATOMIC_ACQUIRE)) {
        union {
            void *symbol;
            perfdb_pool_hook hook;
        } found;
        found.symbol = getenv("PERFDB_TRACK_DIR") ? dlsym(NULL, "perfdb_pool_event_1") : NULL;
        __atomic_store_n(&known_hook, found.hook, __ATOMIC_RELAXED);
        __atomic_store_n(&has_asked, 1, __ATOMIC_RELEASE);
    }
    perfdb_pool_hook hook = __atomic_load_n(&known_hook, __ATOMIC_RELAXED);
    if (hook) {
        hook(event, address, size);
        __asm__ __volatile__(""); /* keeps the caller's frame on the stack */
    }
}

/* After the block was taken. */
PERFDB_POOL_INLINE void perfdb_pool_alloc(const void *block, size_t size)
{
    perfdb_pool_tell(PERFDB_POOL_ALLOC, block, size);
}

/* Before the block is given back. */
PERFDB_POOL_INLINE void perfdb_pool_free(const void *block)
{
    perfdb_pool_tell(PERFDB_POOL_FREE, block, 0);
}

/* Before all blocks in this memory are given back at once. */
PERFDB_POOL_INLINE void perfdb_pool_clear(const void *memory, size_t size)
{
    perfdb_pool_tell(PERFDB_POOL_CLEAR, memory, size);
}

#endif
