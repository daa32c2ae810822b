// pointer_chase: clang -O0
#include "../work.h"

struct item {
    long value;
    struct item *next;
    char name[48];
};

int main(void)
{
    enum { COUNT = 2000000 };
    struct item *items = calloc(COUNT, sizeof *items);
    uint32_t *order = new_order(COUNT, !CURED);
    long sum = 0;
    for (int i = 0; i + 1 < COUNT; i++)
        items[order[i]].next = &items[order[i + 1]];
    for (int round = 0; round < 6; round++)
        for (struct item *item = &items[order[0]]; item; item = item->next) // AILING
            sum += item->value;                                             // AILING
    finish((double)sum, 20);
}
