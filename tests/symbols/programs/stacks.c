/* Faults once in `leaf` by each of several ways down, which the first argument picks. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile char pages[3][4096];
static volatile int returns;

KEPT void leaf(void)
{
    pages[1][0] = 1;
}

KEPT void with_alloca(size_t size)
{
    volatile char *room = alloca(size);
    room[0] = 0;
    leaf();
    returns += room[0];
}

KEPT void recurse(int depth)
{
    volatile char room[200];
    room[0] = 0;
    if (depth)
        recurse(depth - 1);
    else
        leaf();
    returns += room[0];
}

KEPT void handler(int number)
{
    leaf();
    _exit(number != SIGILL);
}

/* Its first instruction traps, so a look-up at the address minus one would miss it. */
KEPT void trap(void)
{
    __builtin_trap();
}

KEPT void *in_thread(void *unused)
{
    leaf();
    returns++;
    return unused;
}

int main(int argc, char **argv)
{
    void (*volatile trapping)(void) = trap;
    const char *way = argv[argc - 1];
    pthread_t thread;
    if (strcmp(way, "alloca") == 0)
        with_alloca(strlen(way) * 16);
    if (strcmp(way, "deep") == 0)
        recurse(100);
    if (strcmp(way, "signal") == 0 && signal(SIGILL, handler) != SIG_ERR)
        trapping();
    if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, in_thread, NULL) == 0)
        pthread_join(thread, NULL);
    return 0;
}
