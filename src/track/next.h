/* The functions that the hooks stand in front of: those of the next allocator, whichever that is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void (*any_function)(void);

/* NULL if there is none, or while another is being looked up on this thread. */
any_function find_next(any_function *known, const char *name);

static inline any_function next_function(any_function *known, const char *name)
{
    any_function function = __atomic_load_n(known, __ATOMIC_RELAXED);
    return function ? function : find_next(known, name);
}

/* Declares `next`: the function that has this symbol, and the type of the hook. */
#define NEXT_AS(hook, symbol)                                                                                \
    static any_function known_next;                                                                          \
    __typeof__(hook) *next = (__typeof__(hook) *)next_function(&known_next, symbol)
#define NEXT(hook) NEXT_AS(hook, #hook)

/* Zeroed memory for the dynamic linker, should it allocate while it looks the allocator up. It is never
 * freed. */
void *early_block(size_t size);
bool is_early_block(const void *block);
/* Whether the allocator says that the block is below --min-size, so that its end need not be logged either.
 */
bool is_left_out(void *block);
