/*
 * Threads that allocate at four sites, hand blocks to each other, and free them, so that addresses are used
 * again and again. It prints each block's life: "block FUNCTION ADDRESS SIZE START END", on CLOCK_MONOTONIC.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { THREADS = 3, SHELVES = 500, PAGE = 4096 };

struct life {
    const char *site;
    char *block;
    size_t size;
    long long start, end;
};

static struct life *lives;
static atomic_size_t life_count;
static _Atomic(struct life *) shelves[SHELVES];
static long rounds;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

#define SITE(name, allocation)                                                                               \
    static __attribute__((noinline)) struct life name(size_t size)                                           \
    {                                                                                                        \
        char *block = allocation;                                                                            \
        return (struct life){#name, block, size, now(), 0};                                                  \
    }

SITE(by_malloc, malloc(size))
SITE(by_calloc, calloc(size, 1))
SITE(by_realloc, realloc(malloc(8), size))
SITE(by_alignment, aligned_alloc(16, size))

/* The page keeps its content if it is shared; otherwise only this block's own bytes may be lost. */
static void touch(const struct life *life, unsigned random)
{
    char *page = life->block + (-(size_t)life->block & (PAGE - 1));
    if (page + PAGE <= life->block + life->size) {
        madvise(page, PAGE, MADV_DONTNEED);
        ((volatile char *)page)[random % PAGE] = 1;
    }
    ((volatile char *)life->block)[random % life->size] = 1;
}

static void *work(void *seed)
{
    static struct life (*const sites[])(size_t) = {by_malloc, by_calloc, by_realloc, by_alignment};
    unsigned random = (unsigned)(size_t)seed;
    for (long round = 0; round < rounds; round++) {
        struct life *life = &lives[life_count++];
        size_t size = (size_t)(1 + rand_r(&random) % 20) * (rand_r(&random) % 4 ? 48 : 1024);
        *life = sites[rand_r(&random) % 4](size);
        touch(life, (unsigned)rand_r(&random));
        life = atomic_exchange(&shelves[rand_r(&random) % SHELVES], life);
        if (life) {
            touch(life, (unsigned)rand_r(&random));
            life->end = now();
            free(life->block);
        }
    }
    return NULL;
}

int main(int count, char **words)
{
    pthread_t threads[THREADS];
    rounds = count > 1 ? strtol(words[1], NULL, 10) : 5000;
    lives = mmap(NULL, (size_t)rounds * THREADS * sizeof *lives, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)(i + 1));
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (const struct life *life = lives; life < lives + life_count; life++)
        printf("block %s %zu %zu %lld %lld\n", life->site, (size_t)life->block, life->size, life->start,
               life->end ? life->end : now());
}
