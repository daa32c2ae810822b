// lock_contention: clang -O2
#include "../work.h"

static struct {
    pthread_mutex_t mutex;
    char last[64];
} journal = {PTHREAD_MUTEX_INITIALIZER};

static APART void note(long number)
{
    char line[64];
    if (CURED)
        snprintf(line, sizeof line, "request %ld done", number);
    if (CURED && number % 256)
        return;
    pthread_mutex_lock(&journal.mutex); // AILING
    snprintf(journal.last, sizeof line, "request %ld done", number);
    pthread_mutex_unlock(&journal.mutex); // AILING
}

static void *serve(void *unused)
{
    for (long i = 0; i < 6000000; i++)
        note(i);
    return unused;
}

int main(void)
{
    in_two_threads(serve, serve);
    finish(journal.last[9], 50);
}
