// sparse_struct: gcc -O3
#include "../work.h"

struct order {
    long id;
    char customer[CURED ? 0 : 72];
    float price;
    char note[CURED ? 0 : 108];
    int is_open;
};

static APART double open_value(const struct order *order, const struct order *end)
{
    double sum = 0;
    for (; order != end; order++)
        if (order->is_open)      // AILING
            sum += order->price; // AILING
    return sum;
}

int main(void)
{
    enum { COUNT = 1000000 };
    struct order *orders = calloc(COUNT, sizeof *orders);
    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        orders[i] = (struct order){.id = i, .price = (float)i, .is_open = i % 8 != 0};
    for (int round = 0; round < 200; round++) {
        orders[round].price++;
        sum += open_value(orders, orders + COUNT);
    }
    finish(sum, 200);
}
