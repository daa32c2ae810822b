// Neighbouring counters, of threads that run one after the other: gcc -O2
#include "../work.h"

_Alignas(64) _Atomic long counters[4];

static void *count(void *own)
{
    for (long i = 0; i < 40000000; i++)
        counters[(long)own]++;
    return NULL;
}

int main(void)
{
    for (long own = 0; own < 4; own++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count, (void *)own);
        pthread_join(thread, NULL);
    }
    finish((double)counters[0], 0);
}
