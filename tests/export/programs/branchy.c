/* A program whose branches are known: trace-branches records what it does between its two stops. */
#include <signal.h>
#include <stdlib.h>

enum { ROUNDS = 300 };

static volatile unsigned sink;

__attribute__((always_inline)) static inline void add_up_to(unsigned last)
{
    for (unsigned i = 0; i <= last; i++)
        sink += i;
}

__attribute__((noinline)) static void every_round(unsigned round)
{
    add_up_to(round % 4);
}

__attribute__((noinline)) static void every_third_round(unsigned round)
{
    sink += round & 1 ? round : sink / 7;
}

/* The C library calls this, so that branches enter and leave the binary. */
static int called_back(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, called_back); /* binds the symbol before the trace starts */
    raise(SIGSTOP);
    for (unsigned round = 0; round < ROUNDS; round++) {
        every_round(round);
        if (round % 3 == 0)
            every_third_round(round);
        if (round % 30 == 0)
            qsort(pair, 2, sizeof *pair, called_back);
    }
    raise(SIGSTOP);
    return 0;
}
