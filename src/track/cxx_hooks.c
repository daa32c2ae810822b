/*
 * Stands in front of every form of `new` and `delete`, since jemalloc and tcmalloc have their own, which call
 * no malloc(). All their arguments are words, so one shape of function passes on any of them.
 */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "track/events.h"
#include "track/next.h"

#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

typedef void *(*new_function)(size_t, size_t, size_t);

/* For a plug-in that has its C++ library linked in. Only that library can throw, or call a new-handler. */
static void *new_by_libc(const struct call *call, const char *symbol, size_t size, size_t second,
                         size_t third)
{
    size_t alignment = strstr(symbol, ALIGNED) && second > sizeof(void *) ? second : sizeof(void *);
    void *block = NULL;
    if (posix_memalign(&block, alignment, size ? size : 1) == 0)
        return block;
    new_function own = (new_function)find_beside(call->caller, symbol);
    if (own)
        return own(size, second, third);
    if (!strstr(symbol, NOTHROW))
        abort();
    return NULL;
}

#define NEW(hook, symbol)                                                                                    \
    EXPORTED void *hook(size_t size, size_t second, size_t third) __asm__(symbol);                           \
    void *hook(size_t size, size_t second, size_t third)                                                     \
    {                                                                                                        \
        TRACKED_CALL(call);                                                                                  \
        NEXT_AS(hook, symbol);                                                                               \
        void *block = next ? next(size, second, third) : new_by_libc(&call, symbol, size, second, third);    \
        note_begin(&call, LOG_HEAP_BEGIN, block, size);                                                      \
        return block;                                                                                        \
    }

/* The next `delete` may be an allocator's that is not the one behind free(), so it is not asked for the size.
 */
#define DELETE(hook, symbol)                                                                                 \
    EXPORTED void hook(void *block, size_t second, size_t third) __asm__(symbol);                            \
    void hook(void *block, size_t second, size_t third)                                                      \
    {                                                                                                        \
        TRACKED_CALL(call);                                                                                  \
        NEXT_AS(hook, symbol);                                                                               \
        note_end(&call, LOG_HEAP_END, block, 0, 0);                                                          \
        if (next)                                                                                            \
            next(block, second, third);                                                                      \
        else                                                                                                 \
            free(block);                                                                                     \
    }

#define FORMS(of, new_symbol, delete_symbol)                                                                 \
    NEW(new_##of, new_symbol)                                                                                \
    NEW(new_##of##_nothrow, new_symbol NOTHROW)                                                              \
    NEW(new_##of##_aligned, new_symbol ALIGNED)                                                              \
    NEW(new_##of##_aligned_nothrow, new_symbol ALIGNED NOTHROW)                                              \
    DELETE(delete_##of, delete_symbol)                                                                       \
    DELETE(delete_##of##_sized, delete_symbol "m")                                                           \
    DELETE(delete_##of##_nothrow, delete_symbol NOTHROW)                                                     \
    DELETE(delete_##of##_aligned, delete_symbol ALIGNED)                                                     \
    DELETE(delete_##of##_sized_aligned, delete_symbol "m" ALIGNED)                                           \
    DELETE(delete_##of##_aligned_nothrow, delete_symbol ALIGNED NOTHROW)

FORMS(object, "_Znwm", "_ZdlPv")
FORMS(array, "_Znam", "_ZdaPv")
