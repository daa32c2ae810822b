// pointer_chase: clang -O2
#include "../work.h"

int main(void)
{
    enum { COUNT = 16000000 };
    uint32_t *order = new_order(COUNT, !CURED);
    uint32_t *after = malloc(COUNT * sizeof *after);
    for (uint32_t i = 0; i < COUNT; i++)
        after[order[i]] = order[(i + 1) % COUNT];
    uint64_t sum = 0;
    for (uint32_t i = 0, at = 0; i < COUNT; i++) {
        at = after[at]; // AILING
        sum += at;      // AILING
    }
    finish((double)sum, 300);
}
