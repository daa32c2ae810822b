/*
 * What the kernel and the CPU put into a sample, composed from named parts. The bit positions are written
 * out here a second time on purpose: a test must not inherit a mistake from the decoder.
 */
#pragma once

#include "support/recording.h"

/* Use as gen_event(g, EVENT_MEM_LOADS, .config1 = 30, .fields = MEMORY_FIELDS). */
#define EVENT_CYCLES .name = "cycles", .type = TYPE_HARDWARE, .config = 0
#define EVENT_INSTRUCTIONS .name = "instructions", .type = TYPE_HARDWARE, .config = 1
#define EVENT_CPU_CLOCK .name = "cpu-clock", .type = TYPE_SOFTWARE, .config = 0
#define EVENT_MEM_LOADS .name = "cpu/mem-loads/P", .type = TYPE_RAW, .config = 0x1cd, .precise_ip = 2
#define EVENT_MEM_STORES .name = "cpu/mem-stores/P", .type = TYPE_RAW, .config = 0x82d0, .precise_ip = 2
#define EVENT_IBS_OP .name = "ibs_op//", .type = PMU_IBS_OP
#define EVENT_IBS_FETCH .name = "ibs_fetch//", .type = PMU_IBS_FETCH

enum served_by {
    FROM_L1,
    FROM_LFB,
    FROM_L2,
    FROM_L3,
    FROM_L3_HITM, /* modified in another core of this node */
    FROM_RAM,
    FROM_REMOTE_RAM,
    FROM_REMOTE_HITM,
    SERVED_BY_COUNT,
};

struct gen_access {
    enum served_by from; /* of a store, Intel tells only whether it is FROM_L1 */
    bool store, locked, tlb_miss;
};

/* A `data_src` as Linux gives it on Skylake and later: pebs_source(.from = FROM_RAM, .tlb_miss = true). */
#define pebs_source(...) pebs_source_of((struct gen_access){__VA_ARGS__})
uint64_t pebs_source_of(struct gen_access access);

/* The capabilities that lead an IBS payload. */
enum {
    IBS_CAPS_ZEN2 = 0x3ff,
    IBS_CAPS_ZEN3 = 0x3ff,
    IBS_CAPS_ZEN4 = 0xbff,
    IBS_CAPS_ZEN5 = 0x81bff,
    IBS_CAPS_ZEN6 = 0x91bff,
};

struct gen_ibs_op {
    uint32_t caps; /* default IBS_CAPS_ZEN4 */
    uint32_t ldlat;
    uint64_t ip, addr, phys_addr, branch_target; /* an address of 0 leaves its valid bit clear */
    uint16_t tag_to_ret, comp_to_ret, miss_latency, refill_latency;
    bool rip_invalid, microcode, branch, taken, mispredicted, is_return;
    bool load, store, sw_prefetch, locked, misaligned, uncacheable, write_combining;
    bool dc_miss, l2_miss, no_mab, l1_tlb_miss, l2_tlb_miss, page_2m, page_1g;
    uint8_t size, open_requests; /* `size` in bytes */
    uint8_t source;
    bool remote, owned; /* a line that is not owned was modified */
    bool streaming, remote_socket;
};

struct gen_ibs_fetch {
    uint32_t caps; /* default IBS_CAPS_ZEN4 */
    uint64_t addr, phys_addr;
    uint16_t latency, refill_latency;
    uint8_t page_size_code;
    bool completed, ic_miss, l2_miss, l3_miss, op_cache_miss, l1_tlb_miss, l2_tlb_miss;
};

/* For gen_sample's `.raw`. The words are op_ctl, rip, op_data, op_data2, op_data3, and the addresses. */
#define ibs_op_raw(...) ibs_op_raw_of(&(struct gen_ibs_op){__VA_ARGS__})
#define ibs_fetch_raw(...) ibs_fetch_raw_of(&(struct gen_ibs_fetch){__VA_ARGS__})
struct gen_raw ibs_op_raw_of(const struct gen_ibs_op *op);
struct gen_raw ibs_fetch_raw_of(const struct gen_ibs_fetch *fetch);
/* Sets the op's kind, miss bits and source as a Zen 4 would for `access`. */
void ibs_op_serve(struct gen_ibs_op *op, struct gen_access access);

/* gen_branch's `type`. */
enum { KIND_CONDITIONAL = 1, KIND_JUMP, KIND_INDIRECT, KIND_CALL, KIND_INDIRECT_CALL, KIND_RETURN };
