/* Blocks that begin and end in many ways. Its arguments pick the scenes. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe.h"

#define MAP(place, size, flags)                                                                              \
    mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (flags), -1, 0)

static char *old;
static void *aligned;
static volatile size_t too_much = SIZE_MAX / 2;

SITE(first, malloc(SIZE))
SITE(second, malloc(SIZE))
SITE(large, malloc(2 * SIZE))
SITE(zeroed, calloc(4, PAGE + 1))
SITE(grown, realloc(old, 3 * SIZE))
SITE(grown_array, reallocarray(old, 4, SIZE))
SITE(by_posix, posix_memalign(&aligned, 64, SIZE) ? NULL : aligned)
SITE(by_memalign, memalign(64, SIZE))
SITE(by_valloc, valloc(SIZE))
SITE(by_pvalloc, pvalloc(SIZE + 1))
SITE(mapped, MAP(NULL, 3 * SIZE, 0))
SITE(remapped, mremap(old, SIZE, 8 * SIZE, MREMAP_MAYMOVE))
SITE(fixed, MAP(old, AT - 1 + PAGE / 2, MAP_FIXED))

static void family(void)
{
    free(probe(zeroed()));
    old = probe(first());
    if (!realloc(old, too_much))
        probe(old);
    old = probe(grown());
    free(probe(grown_array()));
    free(probe(by_posix()));
    free(probe(by_memalign()));
    free(probe(by_valloc()));
}

static void by_pages(void)
{
    free(probe(by_pvalloc()));
}

static void maps(void)
{
    char *memory = probe(mapped());
    munmap(memory + SIZE, SIZE);
    probe(memory);
    probe(memory + 2 * SIZE);
    syscall(SYS_mmap, memory + SIZE, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
            -1, 0);
    probe(memory + SIZE);
    old = memory;
    probe(remapped());
    old = memory + 2 * SIZE;
    probe(fixed());
    probe(old + PAGE - 1);
}

static void forks(void)
{
    char *inherited = first();
    second(); /* so that the heap does not shrink */
    if (!fork()) {
        free(probe(inherited));
        probe(inherited);
        probe(second());
        _exit(0);
    }
    wait(NULL);
    probe(inherited);
    execl("./program", "./program", "sizes", NULL);
}

static void sizes(void)
{
    free(probe(large()));
    probe(first());
}

static void at_thread_end(void *block)
{
    free(block);
    free(probe(second()));
}

static void *briefly(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, probe(first()));
    return NULL;
}

static void threads(void)
{
    pthread_key_t key;
    pthread_key_create(&key, at_thread_end);
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, briefly, &key);
        pthread_join(thread, NULL);
    }
}

static void killed(void)
{
    probe(first());
    raise(SIGKILL);
}

static void long_log(void)
{
    free(probe(first()));
    for (int i = 0; i < 20000; i++)
        free(first());
    probe(second());
}

int main(int count, char **words)
{
#define SCENE(name)                                                                                          \
    for (int i = 1; i < count; i++)                                                                          \
        if (strcmp(words[i], #name) == 0)                                                                    \
    name()
    SCENE(family);
    SCENE(by_pages);
    SCENE(maps);
    SCENE(forks);
    SCENE(sizes);
    SCENE(threads);
    SCENE(killed);
    SCENE(long_log);
}
