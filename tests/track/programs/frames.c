/*
 * Allocates below frames of unusual shapes. For each block it prints what backtrace() finds above the site:
 * "SIZE|RETURN ADDRESS".
 */
#include <alloca.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe.h"

static volatile size_t size = SIZE;

static APART void site(void)
{
    void *frames[64];
    probe(malloc(++size));
    for (int depth = 1, count = backtrace(frames, 64); depth < count; depth++)
        printf("%zu|%zu\n", size, (size_t)frames[depth]);
}

#define FRAME(name, declaration)                                                                             \
    static APART void name(void (*inner)(void))                                                              \
    {                                                                                                        \
        declaration;                                                                                         \
        __asm__ volatile("" : : "r"(room) : "memory");                                                       \
        inner();                                                                                             \
        __asm__ volatile("" : : "r"(room) : "memory");                                                       \
    }

FRAME(plain, char room[24])
FRAME(huge, char room[200000])
FRAME(growing, char *room = alloca(size))
FRAME(aligned, _Alignas(256) char room[256])
FRAME(both, _Alignas(256) char fixed[256]; char *room = alloca(size); __asm__ volatile("" : : "r"(fixed)))

static void all_shapes(void)
{
    plain(site);
    huge(site);
    growing(site);
    aligned(site);
    both(site);
}

static void on_signal(int number)
{
    (void)number;
    all_shapes();
}

static int compare(const void *a, const void *b)
{
    growing(all_shapes);
    return a < b;
}

static void *in_thread(void *unused)
{
    aligned(all_shapes);
    return unused;
}

static APART void descend(int depth)
{
    depth ? descend(depth - 1) : site();
    __asm__ volatile("");
}

int main(void)
{
    pthread_t thread;
    char pair[2] = {0};
    all_shapes();
    qsort(pair, 2, 1, compare);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    descend(100);
}
