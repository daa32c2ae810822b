/* A shop's orders, in an array, a chained hash table, a search tree and a list. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"

struct stamp {
    int day;
    short hour, minute;
};

struct customer {
    long id;
    char name[20];
    double spent;
    struct customer *next_in_bucket;
    int orders;
};

struct line {
    int sku, quantity;
    float price;
};

struct order {
    long id;
    struct customer *customer;
    struct stamp placed;
    int line_count;
    struct line lines[4];
    double total;
};

struct index_node {
    struct index_node *left, *right;
    long key;
    struct order *order;
};

typedef struct {
    struct order *order;
    void *next;
    unsigned attempts;
} shipment;

struct shop {
    struct order *orders;
    size_t order_count;
    struct customer **buckets;
    size_t bucket_count;
    struct index_node *by_id;
    shipment *queue;
};

enum { CUSTOMERS = 4000, ORDERS = 12000 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static struct customer *find_customer(struct shop *shop, long id)
{
    struct customer **bucket = &shop->buckets[(size_t)id % shop->bucket_count];
    for (struct customer *c = *bucket; c; c = c->next_in_bucket)
        if (c->id == id)
            return c;
    struct customer *added = calloc(1, sizeof *added);
    added->id = id;
    added->name[0] = (char)('a' + id % 26);
    added->next_in_bucket = *bucket;
    OBJECT(customer, added);
    return *bucket = added;
}

static void index_order(struct index_node **link, struct order *order)
{
    while (*link)
        link = order->id < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = malloc(sizeof **link);
    **link = (struct index_node){NULL, NULL, order->id, order};
    OBJECT(index_node, *link);
}

static void place_order(struct shop *shop, uint64_t *random)
{
    struct order *order = &shop->orders[shop->order_count++];
    order->id = (long)(next_random(random) % 1000000);
    order->customer = find_customer(shop, (long)(next_random(random) % CUSTOMERS));
    order->placed.day = (int)(next_random(random) % 365);
    order->placed.hour = (short)(next_random(random) % 24);
    order->line_count = 1 + (int)(next_random(random) % 4);
    for (int i = 0; i < order->line_count; i++)
        order->lines[i] = (struct line){i, 1 + i, 2.5F};
    index_order(&shop->by_id, order);
    shipment *ship = malloc(sizeof *ship);
    ship->order = order;
    ship->attempts = 0;
    ship->next = shop->queue;
    shop->queue = ship;
    OBJECT(shipment, ship);
}

static void price_orders(struct shop *shop)
{
    for (size_t i = 0; i < shop->order_count; i++) {
        double total = 0;
        for (int j = 0; j < shop->orders[i].line_count; j++)
            total += shop->orders[i].lines[j].price * (float)shop->orders[i].lines[j].quantity;
        shop->orders[i].total = total;
        shop->orders[i].customer->spent += total;
    }
}

static int is_late(const struct stamp *stamp)
{
    return stamp->hour >= 20;
}

static long count_late(const struct order *first, const struct order *end)
{
    long late = 0;
    for (const struct order *order = first; order < end; order++)
        late += is_late(&order->placed);
    return late;
}

static struct order *find_order(struct index_node *node, long id)
{
    while (node && node->key != id)
        node = id < node->key ? node->left : node->right;
    return node ? node->order : NULL;
}

static double sum_tree(const struct index_node *node)
{
    return node ? sum_tree(node->left) + node->order->total + sum_tree(node->right) : 0;
}

static long ship_all(struct shop *shop)
{
    long letters = 0;
    for (shipment *s = shop->queue; s; s = s->next) {
        s->attempts++;
        letters += s->order->customer->name[s->attempts % 4];
        s->order->customer->orders++;
    }
    return letters;
}

static void print_fields(void)
{
    FIELD(customer, id), FIELD(customer, name), FIELD(customer, spent), FIELD(customer, next_in_bucket),
        FIELD(customer, orders);
    FIELD(order, id), FIELD(order, customer), FIELD(order, placed.day), FIELD(order, placed.hour),
        FIELD(order, placed.minute);
    FIELD(order, line_count), FIELD(order, total);
    for (size_t i = 0; i < 4; i++)
        FIELD(order, lines[i].sku), FIELD(order, lines[i].quantity), FIELD(order, lines[i].price);
    printf("inner order %zu stamp\n", offsetof(struct order, placed));
    FIELD(stamp, day), FIELD(stamp, hour), FIELD(stamp, minute);
    FIELD(index_node, left), FIELD(index_node, right), FIELD(index_node, key), FIELD(index_node, order);
    FIELD_OF(shipment, "shipment", order), FIELD_OF(shipment, "shipment", next),
        FIELD_OF(shipment, "shipment", attempts);
    FIELD(shop, orders), FIELD(shop, order_count), FIELD(shop, buckets), FIELD(shop, bucket_count),
        FIELD(shop, by_id), FIELD(shop, queue);
}

int main(void)
{
    uint64_t random = 1;
    struct shop *shop = calloc(1, sizeof *shop);
    shop->orders = calloc(ORDERS, sizeof *shop->orders);
    shop->bucket_count = 1024;
    shop->buckets = calloc(shop->bucket_count, sizeof(struct customer *));
    print_fields();
    OBJECT(shop, shop);
    OBJECTS(order, shop->orders, ORDERS);
    for (int i = 0; i < ORDERS; i++)
        place_order(shop, &random);
    double sum = 0;
    for (int round = 0; round < 60; round++) {
        price_orders(shop);
        sum += (double)count_late(shop->orders, shop->orders + shop->order_count) + sum_tree(shop->by_id) +
               (double)ship_all(shop);
        for (int i = 0; i < 1000; i++)
            sum += find_order(shop->by_id, shop->orders[next_random(&random) % ORDERS].id)->customer->spent;
    }
    printf("# %f\n", sum);
}
