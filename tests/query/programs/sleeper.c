/* Waits for known times in known functions, and prints how long each took by its own clock. */
#include <stdio.h>
#include <time.h>

#define KEPT __attribute__((noinline))

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static KEPT long short_naps(void)
{
    long start = now();
    for (int i = 0; i < 5; i++)
        nanosleep(&(struct timespec){0, 20000000}, NULL);
    return now() - start;
}

static KEPT long long_nap(void)
{
    long start = now();
    nanosleep(&(struct timespec){0, 300000000}, NULL);
    return now() - start;
}

int main(void)
{
    long first = short_naps();
    printf("%ld %ld\n", first, long_nap());
}
