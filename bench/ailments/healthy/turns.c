// Neighbouring counters, of threads that never run together: gcc -O2
#include "../work.h"

static _Alignas(64) volatile long counters[2];

static void *count(void *id)
{
    for (long i = 0; i < 1000000000; i++)
        counters[(long)id]++;
    return NULL;
}

int main(void)
{
    for (long id = 0; id < 2; id++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count, (void *)id);
        pthread_join(thread, NULL);
    }
    finish((double)counters[0], 0);
}
