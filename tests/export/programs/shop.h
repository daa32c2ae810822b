/* A small order service. It never runs: it lends its names, lines and variables to generated recordings. */
#pragma once

#include <stdint.h>

enum { SHOP_WORKERS = 4, SHOP_PRODUCTS = 1 << 16 };

struct worker_stats {
    uint64_t requests, bytes_sent;
};

struct order_queue {
    uint64_t lock, head, tail;
};

struct product {
    uint64_t sku, price, stock, next;
};

extern struct worker_stats stats[SHOP_WORKERS];
extern struct order_queue queue;
extern struct product catalog[SHOP_PRODUCTS];
extern uint64_t sessions[SHOP_PRODUCTS], tax_rates[64];

uint64_t worker_main(uint64_t key);
uint64_t next_order(uint64_t key);
uint64_t spin_lock(uint64_t key);
uint64_t handle_request(uint64_t key);
uint64_t parse_request(uint64_t key);
uint64_t find_session(uint64_t key);
uint64_t price_basket(uint64_t key);
uint64_t find_product(uint64_t key);
uint64_t apply_tax(uint64_t key);
uint64_t count_request(uint64_t key);
uint64_t send_reply(uint64_t key);
uint64_t count_bytes(uint64_t key);
uint64_t reindex_catalog(uint64_t key);
uint64_t scan_stock(uint64_t key);
