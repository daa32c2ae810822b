/* AMD IBS registers, from a sample's raw payload. Registers keep stale values, so every field needs its valid
 * bit. */
#pragma once

#include "decode/data_src.h"

enum ibs_status { IBS_OK, IBS_TOO_SHORT, IBS_NOT_VALID };

/* Which groups of an op's fields mean something. The ibs_op_samples view tests these same bits. */
enum ibs_validity {
    IBS_VALID_BRANCH = 1 << 0, /* taken, mispredicted, return */
    IBS_VALID_MEMORY = 1 << 1, /* prefetch, size, alignment, lock, memory type */
    IBS_VALID_CACHE = 1 << 2,  /* the L1 miss bit and the miss buffer */
    IBS_VALID_L2 = 1 << 3,     /* the L2 miss bit */
    IBS_VALID_MISS_LATENCY = 1 << 4,
    IBS_VALID_TLB = 1 << 5,
    IBS_VALID_REFILL = 1 << 6,      /* the TLB refill latency */
    IBS_VALID_SOURCE = 1 << 7,      /* the data source and the node */
    IBS_VALID_WIDE_SOURCE = 1 << 8, /* the source has Zen 4's five bits and codes */
    IBS_VALID_OPEN_REQUESTS = 1 << 9,
    IBS_VALID_STREAMING = 1 << 10, /* whether a store was a streaming one */
    IBS_VALID_SOCKET = 1 << 11,    /* whether another socket served a load */
};

struct ibs_op {
    uint64_t ctl, data, data2, data3; /* raw */
    uint32_t valid;
    /* Zero where not valid. */
    uint64_t branch_target, addr, phys_addr, page_size;
    uint32_t access_size, latency, tag_to_retire;
    uint32_t ldlat; /* rounded down to a multiple of 128 */
    bool l3_miss_only;
    uint64_t data_src; /* as the kernel derives it */
};

struct ibs_fetch {
    uint64_t ctl, addr;
    bool completed;
    enum maybe ic_miss, l2_miss, l3_miss, op_cache_miss, l1_tlb_miss, l2_tlb_miss;
    /* Zero where not valid. */
    uint64_t phys_addr, page_size;
    uint32_t latency, refill_latency;
};

enum ibs_status decode_ibs_op(struct cursor raw, struct cpu_model cpu, struct ibs_op *op);
enum ibs_status decode_ibs_fetch(struct cursor raw, struct cpu_model cpu, struct ibs_fetch *fetch);
