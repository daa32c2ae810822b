#include "support/hardware.h"

static uint64_t at(uint64_t value, unsigned position)
{
    return value << position;
}

uint64_t pebs_source_of(struct gen_access access)
{
    enum { HIT = 2, MISS = 4, L1 = 8, NO_SNOOP = 2, SNOOP_MISSED = 8, MODIFIED = 16 };
    static const struct {
        uint16_t mask;
        uint8_t number, snoop;
        bool remote;
    } levels[] = {
        [FROM_L1] = {L1, 1, NO_SNOOP, false},
        [FROM_LFB] = {0x10, 12, NO_SNOOP, false},
        [FROM_L2] = {0x20, 2, NO_SNOOP, false},
        [FROM_L3] = {0x40, 3, NO_SNOOP, false},
        [FROM_L3_HITM] = {0x40, 3, MODIFIED, false},
        [FROM_RAM] = {0x80, 13, SNOOP_MISSED, false},
        [FROM_REMOTE_RAM] = {0x100, 13, SNOOP_MISSED, true},
        [FROM_REMOTE_HITM] = {0, 11, MODIFIED, true},
    };
    uint64_t common = at(access.locked ? 2 : 0, 24) | at(1, 40);
    if (access.store)
        return common | 4 | at(L1 | (access.from == FROM_L1 ? HIT : MISS), 5) | at(1, 19) | at(1, 26) |
               at(15, 33);
    return common | 2 | at(levels[access.from].mask | HIT, 5) | at(levels[access.from].snoop, 19) |
           at(access.tlb_miss ? 0x14 : 0x1a, 26) | at(levels[access.from].number, 33) |
           at(levels[access.from].remote, 37);
}

void ibs_op_serve(struct gen_ibs_op *op, struct gen_access access)
{
    static const uint8_t sources[SERVED_BY_COUNT] = {
        [FROM_L3] = 1, [FROM_L3_HITM] = 1, [FROM_RAM] = 3, [FROM_REMOTE_RAM] = 3, [FROM_REMOTE_HITM] = 5};
    op->load = !access.store;
    op->store = access.store;
    op->locked = access.locked;
    op->l1_tlb_miss = op->l2_tlb_miss = access.tlb_miss;
    op->dc_miss = access.from != FROM_L1;
    op->l2_miss = op->dc_miss && access.from != FROM_L2;
    op->no_mab = access.from == FROM_LFB;
    op->source = access.store ? 0 : sources[access.from];
    op->remote = access.from >= FROM_REMOTE_RAM;
    op->owned = access.from == FROM_L3;
}

static uint64_t op_data3(const struct gen_ibs_op *op)
{
    uint64_t width = op->size ? (uint64_t)__builtin_ctz(op->size) + 1 : 0;
    return at(op->load, 0) | at(op->store, 1) | at(op->l1_tlb_miss, 2) | at(op->l2_tlb_miss, 3) |
           at(op->page_2m, 4) | at(op->page_1g, 5) | at(op->dc_miss, 7) | at(op->misaligned, 8) |
           at(op->write_combining, 13) | at(op->uncacheable, 14) | at(op->locked, 15) | at(op->no_mab, 16) |
           at(op->addr != 0, 17) | at(op->phys_addr != 0, 18) | at(op->l2_miss, 20) |
           at(op->sw_prefetch, 21) | at(width, 22) | at(op->open_requests, 26) | at(op->miss_latency, 32) |
           at(op->refill_latency, 48);
}

struct gen_raw ibs_op_raw_of(const struct gen_ibs_op *op)
{
    uint32_t caps = op->caps ?: IBS_CAPS_ZEN4;
    uint64_t filter = op->ldlat ? at(1, 63) | at(op->ldlat / 128 - 1, 59) : 0;
    uint64_t ctl = 0x1000 | at(1, 17) | at(1, 18) | filter;
    uint64_t data = op->comp_to_ret | at(op->tag_to_ret, 16) | at(op->is_return, 34) | at(op->taken, 35) |
                    at(op->mispredicted, 36) | at(op->branch, 37) | at(op->rip_invalid, 38) |
                    at(op->microcode, 40);
    uint64_t data2 = (op->source & 7U) | at(op->remote, 4) | at(op->owned, 5) | at(op->source >> 3, 6) |
                     at(op->streaming, 8) | at(op->remote_socket, 9);
    return (struct gen_raw){
        caps,
        caps & 1 << 5 ? 8 : 7,
        {ctl, op->ip, data, data2, op_data3(op), op->addr, op->phys_addr, op->branch_target}};
}

struct gen_raw ibs_fetch_raw_of(const struct gen_ibs_fetch *fetch)
{
    uint32_t caps = fetch->caps ?: IBS_CAPS_ZEN4;
    uint64_t ctl = 0x1000 | at(fetch->latency, 32) | at(1, 48) | at(1, 49) | at(fetch->completed, 50) |
                   at(fetch->ic_miss, 51) | at(fetch->phys_addr != 0, 52) | at(fetch->page_size_code, 53) |
                   at(fetch->l1_tlb_miss, 55) | at(fetch->l2_tlb_miss, 56) | at(fetch->l2_miss, 58) |
                   at(fetch->op_cache_miss, 60) | at(fetch->l3_miss, 61);
    return (struct gen_raw){
        caps, caps & 1 << 9 ? 4 : 3, {ctl, fetch->addr, fetch->phys_addr, fetch->refill_latency}};
}
