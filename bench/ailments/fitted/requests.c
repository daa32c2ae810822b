// true_sharing: clang -O2
#include "../work.h"

_Atomic long requests;

static void *serve(void *own)
{
    uint64_t seed = (uint64_t)own;
    long counted = 0;
    for (long i = 0; i < 30000000; i++) {
        long size = (long)(next_random(&seed) & 3);
        if (CURED)
            counted += size;
        else
            requests += size; // AILING
    }
    requests += counted;
    return NULL;
}

int main(void)
{
    in_two_threads(serve, serve);
    finish((double)requests, 300);
}
