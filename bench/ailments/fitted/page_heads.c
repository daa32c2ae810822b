// small_pages: gcc -O2
#include "../work.h"

#include <sys/mman.h>

enum { PAGES = 60000, PAGE = 4096 };

int main(void)
{
    char *pool = aligned_alloc(2 << 20, 120 << 21);
    if (CURED)
        madvise(pool, 120 << 21, MADV_HUGEPAGE);
    memset(pool, 1, (size_t)PAGES * PAGE);
    uint64_t seed = 1;
    long sum = 0;
    for (long i = 0; i < 40000000; i++) {
        uint64_t page = (next_random(&seed) + (uint64_t)sum) % PAGES;
        sum += *(long *)(pool + page * PAGE + page / 32 % 64 * 64); // AILING
    }
    finish((double)sum, 100);
}
