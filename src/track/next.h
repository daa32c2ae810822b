/* The functions that the hooks stand in front of: those of the next allocator, whichever that is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

typedef void (*any_function)(void);

struct next {
    any_function known;
    const char *symbol;
};

/* All of them lie in one section, whose ends the linker names. */
extern struct next first_next[] __asm__("__start_next_functions") __attribute__((visibility("hidden")));
extern struct next past_last_next[] __asm__("__stop_next_functions") __attribute__((visibility("hidden")));

any_function as_function(void *symbol);
/* Whether it lies in this library. */
bool is_hook(void *symbol);
/* NULL if there is none, or while another is being looked up on this thread. */
any_function find_next(struct next *next);
/* The `new` or `delete` that the code at `caller` would get untracked, if its own library has one. */
any_function find_beside(const void *caller, const char *symbol);
/* Looks up all that can be by now. */
void find_all_next(void);
/* Is `known` where there is none. */
void no_function(void);

static inline any_function next_function(struct next *next)
{
    any_function function = __atomic_load_n(&next->known, __ATOMIC_RELAXED);
    return function == no_function ? NULL : function ? function : find_next(next);
}

/* Declares `next`: the function that has this symbol, and the type of the hook. */
#define NEXT_AS(hook, symbol)                                                                                \
    __attribute__((used, section("next_functions"))) static struct next known_next = {NULL, symbol};         \
    __typeof__(hook) *next = (__typeof__(hook) *)next_function(&known_next)
#define NEXT(hook) NEXT_AS(hook, #hook)

/* Zeroed memory for the dynamic linker, should it allocate while it looks the allocator up. It is never
 * freed. */
void *early_block(size_t size);
bool is_early_block(const void *block);
/* Whether the allocator says that the block is below --min-size, so that its end need not be logged either.
 */
bool is_left_out(void *block);
