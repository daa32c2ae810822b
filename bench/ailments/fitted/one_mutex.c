// lock_contention: gcc -O2
#include "../work.h"

struct shard {
    _Alignas(64) pthread_mutex_t lock;
    long sum;
} shards[256];

static void *deposit(void *own)
{
    uint64_t seed = (uint64_t)own;
    for (long i = 0; i < 10000000; i++) {
        struct shard *shard = &shards[CURED ? (long)own * 128 + i % 128 : 0];
        pthread_mutex_lock(&shard->lock); // AILING
        shard->sum += (long)(next_random(&seed) & 7);
        pthread_mutex_unlock(&shard->lock); // AILING
    }
    return NULL;
}

int main(void)
{
    in_two_threads(deposit, deposit);
    finish((double)shards[0].sum, 100);
}
