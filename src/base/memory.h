/*
 * Allocation and growable arrays.
 *
 * No allocation returns NULL. When memory runs out, the calling thread ends, and on its way out runs the
 * CLEANUP() of every variable on its stack. So whatever must be undone, such as a transaction, a draft file,
 * a lock or a running thread, needs a CLEANUP(), and no clean-up may allocate. Whoever started the thread
 * learns of it from join_thread(), and the command fails.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts uint64_t. */
static inline int rising_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Wide enough for any sum of weights: a latency times a period can pass 2^64 by itself. */
typedef unsigned __int128 sum_t __attribute__((aligned(8)));

/* Calls `function` with the variable's address when it goes out of scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointer)
#define AUTO_VEC CLEANUP(vec_free)

#define NEVER_NULL __attribute__((returns_nonnull))

/* Ends the calling thread, with a result that is not NULL. */
__attribute__((noreturn)) void out_of_memory(void); /* libdw asks for this spelling */
/*
 * Libraries take a failed allocation for damaged input, or pass over it. So cli/allocation_watch.c notes each
 * one, and nothing is committed afterwards. What libdw or libelf was building then may be half made, and is
 * not freed.
 */
void note_failed_allocation(void);
bool allocation_has_failed(void);
/* Ending a thread needs a library to be loaded, and so memory. Call this once, at the start. */
void prepare_for_out_of_memory(void);
/* Passes on what a library allocated, unless that is NULL. */
NEVER_NULL void *allocated(void *pointer);
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
/* For a hash table: a large one gets huge pages, since misses in the TLB would cost as much as those in the
 * cache. */
NEVER_NULL void *xcalloc_for_random_access(size_t count, size_t size);
/* This and xmalloc() serve libiberty too, so they have the arguments that it expects. */
NEVER_NULL void *xrealloc(void *pointer, size_t size);
NEVER_NULL void *xmemdup(const void *bytes, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t length);
/* NULL passes through. */
char *xstrdup(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *xformat(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *xvformat(const char *format, va_list arguments);
void free_pointer(void *address_of_pointer);

/* A growable array. All zeros is an empty one. */
#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

NEVER_NULL void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
NEVER_NULL void *vec_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t wanted,
                                 size_t item_size);
void vec_free(void *vec);

#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))
#define vec_reserve(vec, wanted)                                                                             \
    ((wanted) > (vec)->capacity                                                                              \
         ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity, wanted, vec_item_size(vec)))       \
         : (void)0)
/* Makes the array at least `wanted` long, with zeros. */
#define vec_extend(vec, wanted)                                                                              \
    ((wanted) > (vec)->count                                                                                 \
         ? (void)((vec)->items = vec_grow_zeroed((vec)->items, &(vec)->count, &(vec)->capacity, wanted,      \
                                                 vec_item_size(vec)))                                        \
         : (void)0)
#define vec_push(vec, ...)                                                                                   \
    (vec_reserve(vec, (vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
#define vec_last(vec) (&(vec)->items[(vec)->count - 1])
#define vec_each(item, vec)                                                                                  \
    for (__typeof__(*(vec)->items) *(item) = (vec)->items; (item) && (item) < (vec)->items + (vec)->count;   \
         (item)++)
/* The item at `index`, or the first where there is none. For arrays by id, whose item 0 means "none". */
#define vec_at(vec, index) (&(vec)->items[(index) < (vec)->count ? (index) : 0])
#define vec_sort(vec, compare)                                                                               \
    ((vec)->count ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) : (void)0)
