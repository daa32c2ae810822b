/* Four threads count the odd steps of Collatz sequences. It has the bug that docs/false-sharing.md finds. */
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, NUMBERS = 500000 };

struct worker {
    unsigned long first;
    _Atomic unsigned long odd;
};

static _Alignas(64) struct worker workers[THREADS];

static void follow(struct worker *worker, unsigned long n)
{
    for (; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        worker->odd += n % 2;
}

static void *count(void *argument)
{
    struct worker *worker = argument;
    for (unsigned long start = worker->first; start <= NUMBERS; start += THREADS)
        follow(worker, start);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i].first = i + 1;
        if (pthread_create(&threads[i], NULL, count, &workers[i]) != 0)
            return 1;
    }
    unsigned long odd = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        odd += workers[i].odd;
    }
    printf("%lu odd steps\n", odd);
    return 0;
}
