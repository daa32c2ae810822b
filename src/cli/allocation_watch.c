/*
 * Stands in front of malloc() for the libraries that perfdb uses, so that none can run out of memory
 * unnoticed.
 *
 * libdw and libelf use some results unchecked, and report others as damaged input. They therefore never see a
 * NULL: the thread ends, as it does for our own allocations. Any other caller gets its NULL, and the failure
 * is noted.
 *
 * Only the program links this file, and a sanitizer brings a malloc() of its own.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "base/text.h"

/* Only a damaged count asks for more, and the library then reports that damage. */
#define MOST_CREDIBLE_BYTES (UINT64_C(1) << 36)

static void *checked(void *block, size_t count, size_t size, const void *caller)
{
    Dl_info place;
    if (block || !count || !size || size > MOST_CREDIBLE_BYTES / count)
        return block;
    note_failed_allocation();
    const char *library = dladdr(caller, &place) && place.dli_fname ? base_name(place.dli_fname) : "";
    if (starts_with(library, "libdw") || starts_with(library, "libelf"))
        out_of_memory();
    return NULL;
}

/* Declares `next`: the function of this name in the C library, or in an allocator that the user preloaded. */
#define NEXT(function)                                                                                       \
    static __typeof__(function) *_Atomic known;                                                              \
    __typeof__(function) *next = known;                                                                      \
    if (!next)                                                                                               \
    known = next = (__typeof__(function) *)dlsym(RTLD_NEXT, #function)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
void *malloc(size_t size)
{
    NEXT(malloc);
    return checked(next(size), 1, size, __builtin_return_address(0));
}

void *calloc(size_t count, size_t size)
{
    NEXT(calloc);
    return checked(next(count, size), count, size, __builtin_return_address(0));
}

void *realloc(void *block, size_t size)
{
    NEXT(realloc);
    return checked(next(block, size), 1, size, __builtin_return_address(0));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
