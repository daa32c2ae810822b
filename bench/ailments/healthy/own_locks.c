// A mutex for each thread: gcc -O2
#include "../work.h"

struct box {
    _Alignas(64) pthread_mutex_t lock;
    long sum;
} boxes[2];

static void *fill(void *own)
{
    struct box *box = &boxes[own != NULL];
    for (long i = 0; i < 50000000; i++) {
        pthread_mutex_lock(&box->lock);
        box->sum += i;
        pthread_mutex_unlock(&box->lock);
    }
    return NULL;
}

int main(void)
{
    in_two_threads(fill, fill);
    finish((double)boxes[0].sum, 0);
}
