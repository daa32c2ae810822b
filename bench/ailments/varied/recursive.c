// pointer_chase: gcc -O2
#include "../work.h"

struct part {
    struct part *next;
    long weight;
    char label[40];
};

static APART const struct part *advance(const struct part *part, long *sum)
{
    *sum += part->weight; // AILING
    return part->next;    // AILING
}

int main(void)
{
    enum { COUNT = 2000000 };
    struct part *parts = calloc(COUNT, sizeof *parts);
    uint32_t *order = new_order(COUNT, !CURED);
    long sum = 0;
    for (int i = 0; i + 1 < COUNT; i++)
        parts[order[i]] = (struct part){&parts[order[i + 1]], i, ""};
    for (int round = 0; round < 5; round++)
        for (const struct part *part = &parts[order[0]]; part;)
            part = advance(part, &sum); // AILING
    finish((double)sum, 200);
}
