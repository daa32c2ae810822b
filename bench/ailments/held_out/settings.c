// false_sharing: clang -O3
#include "../work.h"

struct server {
    _Atomic long served;
    _Alignas(CURED ? 64 : 8) volatile long limit;
} __attribute__((aligned(64))) server = {0, 3};

static void *serve(void *result)
{
    for (long i = 0; i < 50000000; i++)
        server.served++; // AILING
    return result;
}

static void *check(void *result)
{
    uint64_t x = 1;
    for (long i = 0; i < 150000000; i++)
        x = x * 3 + (uint64_t)server.limit; // AILING
    return x == 1 ? result : NULL;
}

int main(void)
{
    in_two_threads(serve, check);
    finish((double)server.served, 50);
}
