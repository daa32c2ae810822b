/*
 * Preloaded, it makes `perf record -e page-faults -d` see a program's ordinary heap accesses. Blocks come
 * from shared memory, which keeps its content when a timer takes its pages out of the page table. None is
 * used twice.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { GRAIN = 16 };
#define ROOM ((size_t)1 << 32)

static char *heap;
static atomic_size_t used;

void *aligned_alloc(size_t alignment, size_t size)
{
    if (!heap)
        heap = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    size_t start = atomic_fetch_add(&used, (size + alignment + GRAIN - 1) / GRAIN * GRAIN);
    return heap + (start + alignment - 1) / alignment * alignment;
}

void *malloc(size_t size)
{
    return aligned_alloc(GRAIN, size);
}

void *calloc(size_t count, size_t size)
{
    return aligned_alloc(GRAIN, count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = aligned_alloc(GRAIN, size);
    return old ? memmove(block, old, size) : block;
}

void free(void *block)
{
    (void)block;
}

static void evict(int signal_number)
{
    (void)signal_number;
    if (heap)
        madvise(heap, used, MADV_DONTNEED);
}

__attribute__((constructor)) static void start_timer(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = evict, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
}
