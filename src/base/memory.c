#include "base/memory.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* malloc() has no argument that could carry it. */
static _Atomic bool has_failed;

void note_failed_allocation(void)
{
    has_failed = true;
}

bool allocation_has_failed(void)
{
    return has_failed;
}

void out_of_memory(void)
{
    pthread_exit(PTHREAD_CANCELED);
}

void prepare_for_out_of_memory(void)
{
    void *frame;
    backtrace(&frame, 1); /* loads the same unwinder */
}

void *allocated(void *pointer)
{
    if (!pointer)
        out_of_memory();
    return pointer;
}

void *xmalloc(size_t size)
{
    return allocated(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return allocated(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xcalloc_for_random_access(size_t count, size_t size)
{

    if (count * size < HUGE_PAGE / 2)
        return xcalloc(count, size);
    size_t bytes = (count * size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = allocated(aligned_alloc(HUGE_PAGE, bytes));
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

void *xrealloc(void *pointer, size_t size)
{
    return allocated(realloc(pointer, MAX(size, 1)));
}

void *xmemdup(const void *bytes, size_t size)
{
    void *copy = xmalloc(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrndup(const char *text, size_t length)
{
    return allocated(strndup(text, length));
}

char *xstrdup(const char *text)
{
    return text ? allocated(strdup(text)) : NULL;
}

char *xvformat(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *xformat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return text;
}

void free_pointer(void *address_of_pointer)
{
    void *pointer;
    memcpy(&pointer, address_of_pointer, sizeof pointer);
    free(pointer);
}

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = MAX(wanted, *capacity + *capacity / 2 + 8);
    items = allocated(reallocarray(items, MAX(grown, 1), MAX(item_size, 1)));
    *capacity = grown;
    if (*capacity * item_size >= 2 * (size_t)HUGE_PAGE) { /* large arrays are read at random too */
        size_t into_page = (uintptr_t)items % (size_t)getpagesize();
        madvise((char *)items - into_page, *capacity * item_size + into_page, MADV_HUGEPAGE);
    }
    return items;
}

void *vec_grow_zeroed(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size)
{
    if (!items || wanted > *capacity)
        items = vec_grow(items, capacity, wanted, item_size);
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return items;
}

void vec_free(void *vec)
{
    free_pointer(vec);
    memset(vec, 0, sizeof(VEC(void)));
}
