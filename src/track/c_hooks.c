/* Stands in front of the malloc family and of mmap. */
#undef _FILE_OFFSET_BITS /* with it, the headers would rename mmap to mmap64 */

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "track/backtrace.h"
#include "track/events.h"
#include "track/next.h"
#include "track/perfdb_pool.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones

#define ALLOCATING(hook, size, ...)                                                                          \
    TRACKED_CALL(call);                                                                                      \
    NEXT(hook);                                                                                              \
    void *block = next ? next(__VA_ARGS__) : early_block(size);                                              \
    note_begin(&call, LOG_HEAP_BEGIN, block, size);                                                          \
    return block

EXPORTED void *malloc(size_t size)
{
    ALLOCATING(malloc, size, size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    ALLOCATING(calloc, count * size, count, size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    ALLOCATING(memalign, size, alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    ALLOCATING(aligned_alloc, size, alignment, size);
}

EXPORTED void *valloc(size_t size)
{
    ALLOCATING(valloc, size, size);
}

static size_t in_whole_pages(size_t size)
{
    size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

EXPORTED void *pvalloc(size_t size)
{
    ALLOCATING(pvalloc, in_whole_pages(size), size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    TRACKED_CALL(call);
    NEXT(posix_memalign);
    int status = next ? next(block, alignment, size) : -1;
    note_begin(&call, LOG_HEAP_BEGIN, status == 0 ? *block : NULL, size);
    return status;
}

EXPORTED void free(void *block)
{
    if (!block || is_early_block(block))
        return;
    TRACKED_CALL(call);
    NEXT(free);
    if (call.writer && !is_left_out(block))
        note_end(&call, LOG_HEAP_END, block, 0, 0);
    if (next)
        next(block);
}

static void *move_early_block(const char *old, size_t size)
{
    char *block = malloc(size);
    for (size_t i = 0; block && i < size && is_early_block(old + i); i++)
        block[i] = old[i];
    return block;
}

/* Only afterwards is it known whether the old block has ended. */
EXPORTED void *realloc(void *old, size_t size)
{
    if (is_early_block(old))
        return move_early_block(old, size);
    TRACKED_CALL(call);
    NEXT(realloc);
    uint64_t before = call.writer && old && !is_left_out(old) ? log_now() : 0;
    void *block = next ? next(old, size) : old ? NULL : early_block(size);
    if (before && (block || !size))
        note_end(&call, LOG_HEAP_END, old, 0, before);
    note_begin(&call, LOG_HEAP_BEGIN, block, size);
    return block;
}

/* As glibc's does, and unlike mimalloc's, it goes through whichever realloc() the program uses. */
EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(old, bytes);
}

/* An allocator may map memory while it is being looked up itself. */
EXPORTED void *mmap(void *wanted, size_t size, int protection, int flags, int file, off_t offset)
{
    TRACKED_CALL(call);
    NEXT(mmap);
    void *memory = next ? next(wanted, size, protection, flags, file, offset)
                        // NOLINTNEXTLINE(performance-no-int-to-ptr)
                        : (void *)syscall(SYS_mmap, wanted, size, protection, flags, file, offset);
    if (memory != MAP_FAILED && flags & MAP_FIXED) /* it replaces the rest of its last page too */
        note_end(&call, LOG_MAP_CLEAR, memory, in_whole_pages(size), 0);
    note_begin(&call, LOG_MAP_BEGIN, memory == MAP_FAILED ? NULL : memory, size);
    return memory;
}

EXPORTED __typeof__(mmap) mmap64 __attribute__((alias("mmap"), nothrow, leaf));

EXPORTED int munmap(void *memory, size_t size)
{
    TRACKED_CALL(call);
    NEXT(munmap);
    uint64_t before = log_now();
    int status = next ? next(memory, size) : (int)syscall(SYS_munmap, memory, size);
    note_end(&call, LOG_MAP_CLEAR, status == 0 ? memory : NULL, in_whole_pages(size), before);
    note_end(&call, LOG_UNMAP, status == 0 ? memory : NULL, in_whole_pages(size), before);
    return status;
}

EXPORTED void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    TRACKED_CALL(call);
    NEXT(mremap);
    uint64_t before = log_now();
    void *memory = next ? next(old, old_size, size, flags, wanted) : MAP_FAILED;
    if (memory != MAP_FAILED) {
        note_end(&call, LOG_MAP_CLEAR, old, in_whole_pages(old_size), before);
        note_move(&call, old, memory, in_whole_pages(size));
        if (memory != old && !(flags & MREMAP_DONTUNMAP))
            note_end(&call, LOG_UNMAP, old, in_whole_pages(old_size), 0);
        note_begin(&call, LOG_MAP_BEGIN, memory, size);
    }
    return memory;
}

EXPORTED int dlclose(void *library)
{
    NEXT(dlclose);
    int status = next ? next(library) : -1;
    forget_unloaded_code();
    return status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* perfdb_pool.h looks it up by this name. */
EXPORTED void perfdb_pool_event_1(int event, const void *address, size_t size);

void perfdb_pool_event_1(int event, const void *address, size_t size)
{
    TRACKED_CALL(call);
    if (event == PERFDB_POOL_ALLOC)
        note_begin(&call, LOG_POOL_BEGIN, address, size);
    else
        note_end(&call, event == PERFDB_POOL_FREE ? LOG_POOL_END : LOG_POOL_CLEAR, address, size, 0);
}
