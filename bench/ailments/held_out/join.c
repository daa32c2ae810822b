// scattered_access: clang -O2
#include "../work.h"

struct customer {
    long region, limit, spent, orders;
};

static APART long book(struct customer *customers, const uint32_t *ids, long count)
{
    long refused = 0;
    for (long i = 0; i < count; i++) {
        if (CURED && i + 16 < count)
            __builtin_prefetch(&customers[ids[i + 16]]);
        struct customer *customer = &customers[ids[i]];
        if (customer->limit & 1) // AILING
            refused += printf("%.0s", "") + 1;
        else
            customer->spent += i; // AILING
    }
    return refused;
}

int main(void)
{
    enum { COUNT = 4000000 };
    struct customer *customers = calloc(COUNT, sizeof *customers);
    uint32_t *ids = new_order(COUNT, 1);
    uint64_t seed = 1;
    long sum = 0;
    for (long i = 0; i < COUNT; i++)
        customers[i].limit = (long)next_random(&seed);
    for (int round = 0; round < 6; round++)
        sum += book(customers, ids, COUNT);
    finish((double)sum, 100);
}
