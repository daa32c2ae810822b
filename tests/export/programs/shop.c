#include "export/programs/shop.h"

_Alignas(64) struct worker_stats stats[SHOP_WORKERS];
_Alignas(64) struct order_queue queue;
_Alignas(64) struct product catalog[SHOP_PRODUCTS];
uint64_t sessions[SHOP_PRODUCTS], tax_rates[64];

uint64_t spin_lock(uint64_t key)
{
    return __atomic_exchange_n(&queue.lock, key, __ATOMIC_ACQUIRE);
}

uint64_t next_order(uint64_t key)
{
    return spin_lock(key) + queue.head++;
}

uint64_t find_session(uint64_t key)
{
    return sessions[key % SHOP_PRODUCTS];
}

uint64_t parse_request(uint64_t key)
{
    return find_session(key >> 8) + 1;
}

uint64_t find_product(uint64_t key)
{
    return catalog[key % SHOP_PRODUCTS].price;
}

uint64_t apply_tax(uint64_t key)
{
    return key * tax_rates[key % 64];
}

uint64_t price_basket(uint64_t key)
{
    return apply_tax(find_product(key)) + 1;
}

uint64_t count_request(uint64_t key)
{
    return ++stats[key % SHOP_WORKERS].requests;
}

uint64_t count_bytes(uint64_t key)
{
    return stats[key % SHOP_WORKERS].bytes_sent += key;
}

uint64_t send_reply(uint64_t key)
{
    return count_bytes(key) + 1;
}

uint64_t handle_request(uint64_t key)
{
    return send_reply(price_basket(parse_request(key))) + count_request(key);
}

uint64_t scan_stock(uint64_t key)
{
    return catalog[key % SHOP_PRODUCTS].stock;
}

uint64_t reindex_catalog(uint64_t key)
{
    return scan_stock(key) + find_product(key);
}

uint64_t worker_main(uint64_t key)
{
    return handle_request(next_order(key)) + reindex_catalog(key);
}
