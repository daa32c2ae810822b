/* Sums up the open orders again and again. It reads three fields of each, which lie far apart. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 1 << 19, ROUNDS = 200 };

struct order {
    bool is_open;
    long id;
    char customer[56];
    long price;
    char address[96];
    int quantity;
    long placed;
};

static long amount_due(const struct order *orders)
{
    long sum = 0;
    for (int i = 0; i < ORDERS; i++)
        if (orders[i].is_open)
            sum += orders[i].price * orders[i].quantity;
    return sum;
}

int main(void)
{
    struct order *orders = aligned_alloc(64, ORDERS * sizeof *orders);
    long sum = 0;
    if (!orders)
        return EXIT_FAILURE;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = round ? ORDERS - round : 0; i < ORDERS; i++) {
            orders[i].is_open = i % 8 != 0;
            orders[i].price = 100 + round;
            orders[i].quantity = 1 + i % 3;
        }
        sum += amount_due(orders);
    }
    printf("%ld due\n", sum);
    free(orders);
}
