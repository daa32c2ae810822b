// lock_contention: gcc -O2
#include "../work.h"

static struct {
    _Alignas(64) pthread_rwlock_t lock;
    long value;
} configs[2] = {{PTHREAD_RWLOCK_INITIALIZER, 1}, {PTHREAD_RWLOCK_INITIALIZER, 1}};

static void *read_often(void *id)
{
    long sum = 0, which = CURED ? (long)id : 0;
    for (long i = 0; i < 20000000; i++) {
        pthread_rwlock_rdlock(&configs[which].lock); // AILING
        sum += configs[which].value;
        pthread_rwlock_unlock(&configs[which].lock); // AILING
    }
    return (void *)sum;
}

int main(void)
{
    in_two_threads(read_often, read_often);
    finish(1, 200);
}
