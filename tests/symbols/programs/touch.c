/* Each function faults on a page of its own, so `perf record -e page-faults -c 1` samples it exactly once. */
#include <unistd.h>

#define INLINED static inline __attribute__((always_inline))
#define KEPT __attribute__((noinline))

struct page {
    char before[4096];
    volatile char flag;
    char after[4095];
};

struct page pages[4];

INLINED void set_flag(int page)
{
    pages[page].flag = 1; /* the store */
}

INLINED void mark(int page)
{
    set_flag(page); /* the inner call */
}

KEPT static void private_function(void)
{
    mark(1); /* the outer call */
}

KEPT void public_function(void)
{
    pages[2].flag = 1;
}

int main(void)
{
    private_function(); /* the real call */
    public_function();
    _exit(0);
}
