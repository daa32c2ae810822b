// page_faults: clang -O2
#include <sys/mman.h>

#include "../work.h"

enum { SIZE = 4 << 20 };

static APART long serve(char *arena, int request)
{
    for (long at = 0; at < SIZE; at += 64)
        arena[at] = (char)request; // AILING
    return arena[64];
}

int main(void)
{
    char *arena = NULL;
    long sum = 0;
    for (int request = 0; request < 700; request++) {
        arena = arena ?: mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        sum += serve(arena, request);
        if (!CURED)
            munmap(arena, SIZE), arena = NULL;
    }
    finish((double)sum, 300);
}
