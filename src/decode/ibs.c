/*
 * IBS registers keep stale values, so a field counts only where its condition holds. Those conditions depend
 * on the capabilities, which are the bits of the word that leads each raw sample: bit 11 came with Zen 4, 19
 * with Zen 5 and 16 with Zen 6. Zen 6 is family 0x1a with models 0x50-0x5f, 0x80-0xaf, 0xc0-0xcf and
 * 0xd8-0xef, and later families are read as it is. Models 0x00-0x0f of family 0x19 have the errata 1293
 * (sources), 1238 (ic_miss) and 1347 (page sizes).
 */
#include "decode/ibs.h"

#define BIT(position) (UINT64_C(1) << (position))

/* The capabilities that precede the registers. */
enum {
    HAS_BRANCH_TARGET = 1 << 5,
    HAS_FETCH_EXTENSION = 1 << 9,
    HAS_ZEN4_EXTENSIONS = 1 << 11,
    HAS_LATENCY_FILTER = 1 << 12,
    HAS_STREAMING_AND_SOCKET = 1 << 16,
    HAS_NEW_PAGE_SIZES = 1 << 19,
};

#define OP_ENABLED_AND_VALID (BIT(17) | BIT(18))
#define OP_L3_MISS_ONLY BIT(16)
#define OP_LATENCY_FILTER BIT(63)
#define OP_BRANCH_RETIRED BIT(37)
#define FETCH_ENABLED_AND_VALID (BIT(48) | BIT(49))

enum op_data2 { REMOTE_NODE = 1 << 4, OWNED_STATE = 1 << 5 };

enum op_data3 {
    LOAD = 1 << 0,
    STORE = 1 << 1,
    L1_TLB_MISS = 1 << 2,
    L2_TLB_MISS = 1 << 3,
    DC_MISS = 1 << 7,
    UNCACHEABLE = 1 << 14,
    LOCKED = 1 << 15,
    NO_MAB_ALLOCATED = 1 << 16,
    LINEAR_VALID = 1 << 17,
    PHYSICAL_VALID = 1 << 18,
    L2_MISS = 1 << 20,
    SOFTWARE_PREFETCH = 1 << 21,
};

enum { SOURCE_IO = 7 };

#define SERVED(flags, number) (SRC_LEVELS(LEVELS_HIT | (flags)) | SRC_NUMBER(number))
#define OTHER_NODE (SRC_REMOTE | SRC_HOPS(HOPS_OTHER_NODE))

/* What a data-source code means. */
struct source {
    uint64_t local;
    uint64_t remote; /* 0: the node bit says nothing */
    bool tells_if_modified;
};

static const struct source sources_before_zen4[8] = {
    [2] = {SERVED(LEVELS_L3 | LEVELS_REMOTE_CACHE_1, LEVEL_ANY_CACHE) | SRC_HOPS(HOPS_SAME_NODE), 0, true},
    [3] = {SERVED(LEVELS_LOCAL_RAM, LEVEL_RAM), SERVED(LEVELS_REMOTE_RAM_1, LEVEL_RAM) | OTHER_NODE, false},
    [4] = {SERVED(LEVELS_REMOTE_CACHE_2, LEVEL_ANY_CACHE) | OTHER_NODE, 0, false},
    [7] = {SERVED(LEVELS_IO, LEVEL_IO), 0, false},
};

static const struct source sources_since_zen4[32] = {
    [1] = {SERVED(LEVELS_L3, LEVEL_L3), 0, true},
    [2] = {SERVED(LEVELS_REMOTE_CACHE_1, LEVEL_ANY_CACHE) | SRC_REMOTE | SRC_HOPS(HOPS_SAME_NODE), 0, true},
    [3] = {SERVED(LEVELS_LOCAL_RAM, LEVEL_RAM), SERVED(LEVELS_REMOTE_RAM_1, LEVEL_RAM) | OTHER_NODE, false},
    [5] = {SERVED(LEVELS_REMOTE_CACHE_2, LEVEL_ANY_CACHE) | OTHER_NODE, 0, true},
    [6] = {SRC_NUMBER(LEVEL_PMEM), SRC_NUMBER(LEVEL_PMEM) | OTHER_NODE, false},
    [7] = {SERVED(LEVELS_IO, LEVEL_IO), 0, false},
    [8] = {SRC_NUMBER(LEVEL_CXL), SRC_NUMBER(LEVEL_CXL) | OTHER_NODE, false},
};

/* One op's registers, with what the CPU model says about them. */
struct reading {
    uint64_t data2, data3;
    uint32_t capabilities;
    bool erratum_1293; /* the L2 miss bit, the open requests and all of data2 are unusable */
    unsigned source_code;
    const struct source *source;
};

static struct reading read_op(const struct ibs_op *op, uint32_t capabilities, struct cpu_model cpu)
{
    struct reading r = {.data3 = op->data3, .capabilities = capabilities};
    r.erratum_1293 = amd_has_zen3_errata(cpu) && op->data3 & (SOFTWARE_PREFETCH | NO_MAB_ALLOCATED);
    r.data2 = r.erratum_1293 ? 0 : op->data2;
    r.source_code = (unsigned)bits_at(r.data2, 0, 3);
    r.source = &sources_before_zen4[r.source_code];
    if (capabilities & HAS_ZEN4_EXTENSIONS) {
        r.source_code |= (unsigned)bits_at(r.data2, 6, 2) << 3;
        r.source = &sources_since_zen4[r.source_code];
    }
    return r;
}

static uint64_t level_of(const struct reading *r)
{
    if (r->data3 & UNCACHEABLE && r->source_code != SOURCE_IO)
        return SERVED(LEVELS_UNCACHED, LEVEL_UNCACHED);
    if (!(r->data3 & DC_MISS))
        return SERVED(LEVELS_L1, LEVEL_L1);
    if (!(r->data3 & L2_MISS) && !r->erratum_1293)
        return SERVED(LEVELS_L2, LEVEL_L2);
    if (r->data3 & LOAD && r->source->local)
        return r->data2 & REMOTE_NODE && r->source->remote ? r->source->remote : r->source->local;
    if (r->data3 & NO_MAB_ALLOCATED)
        return SERVED(LEVELS_LFB, LEVEL_LFB);
    return SRC_LEVELS(NOT_AVAILABLE) | SRC_NUMBER(LEVEL_NOT_AVAILABLE);
}

/* A CPU that has the capability also needs the physical address to be valid; an older one, only the linear.
 */
static bool was_translated(const struct reading *r, uint32_t capability)
{
    return r->data3 & LINEAR_VALID && (r->data3 & PHYSICAL_VALID || !(r->capabilities & capability));
}

static unsigned tlb_of(const struct reading *r)
{
    if (!was_translated(r, HAS_NEW_PAGE_SIZES))
        return NOT_AVAILABLE;
    if (!(r->data3 & L1_TLB_MISS))
        return TLB_L1 | TLB_HIT;
    return TLB_L2 | (r->data3 & L2_TLB_MISS ? TLB_MISS : TLB_HIT);
}

static uint64_t data_src_of(const struct reading *r, struct cpu_model cpu)
{
    uint64_t level = level_of(r);
    bool modified = r->data3 & LOAD && r->source->tells_if_modified && !(r->data2 & OWNED_STATE) &&
                    !(level & SRC_LEVELS(LEVELS_L1 | LEVELS_L2)) && amd_hit_state_usable(cpu);
    return SRC_OP(r->data3 & LOAD ? OP_LOAD : OP_STORE) | level |
           SRC_SNOOP(modified ? SNOOP_HITM : NOT_AVAILABLE) | SRC_TLB(tlb_of(r)) |
           SRC_LOCK(r->data3 & LOCKED ? LOCK_LOCKED : NOT_AVAILABLE);
}

static uint32_t memory_validity(const struct reading *r)
{
    uint32_t valid = IBS_VALID_MEMORY;
    if (was_translated(r, HAS_NEW_PAGE_SIZES))
        valid |= IBS_VALID_TLB;
    if (was_translated(r, HAS_ZEN4_EXTENSIONS) && r->data3 & L1_TLB_MISS)
        valid |= IBS_VALID_REFILL;
    if (r->capabilities & HAS_STREAMING_AND_SOCKET && r->data3 & STORE)
        valid |= IBS_VALID_STREAMING;
    if (r->data3 & UNCACHEABLE)
        return valid;
    valid |= IBS_VALID_CACHE | (r->erratum_1293 ? 0 : IBS_VALID_L2);
    if (!(r->data3 & DC_MISS))
        return valid;
    if (!r->erratum_1293)
        valid |= IBS_VALID_OPEN_REQUESTS;
    if (r->data3 & LOAD && !(r->data3 & SOFTWARE_PREFETCH))
        valid |= IBS_VALID_MISS_LATENCY;
    if (r->data3 & LOAD && r->data3 & L2_MISS && r->source_code)
        valid |= IBS_VALID_SOURCE | (r->capabilities & HAS_STREAMING_AND_SOCKET ? IBS_VALID_SOCKET : 0);
    return valid;
}

/* The L1 TLB's two size bits hold for any access with a physical address; Zen 5 makes them one number. */
static uint64_t data_page_size(uint64_t data3, uint32_t capabilities)
{
    static const uint64_t sizes[] = {4 << 10, 2 << 20, 1 << 30, 0};
    bool valid = data3 & PHYSICAL_VALID && (capabilities & HAS_NEW_PAGE_SIZES || !(data3 & L1_TLB_MISS));
    return valid ? sizes[bits_at(data3, 4, 2)] : 0;
}

static void decode_memory_op(struct ibs_op *op, struct words registers, uint32_t capabilities,
                             struct cpu_model cpu)
{
    struct reading reading = read_op(op, capabilities, cpu);
    unsigned width = (unsigned)bits_at(op->data3, 22, 4);
    op->valid |= memory_validity(&reading) | (capabilities & HAS_ZEN4_EXTENSIONS ? IBS_VALID_WIDE_SOURCE : 0);
    op->data_src = data_src_of(&reading, cpu);
    op->addr = op->data3 & LINEAR_VALID ? word_at(registers, 5) : 0;
    bool has_physical =
        op->data3 & PHYSICAL_VALID && (op->data3 & LINEAR_VALID || !(capabilities & HAS_ZEN4_EXTENSIONS));
    op->phys_addr = has_physical ? word_at(registers, 6) : 0;
    op->page_size = data_page_size(op->data3, capabilities);
    op->access_size = width ? 1U << (width - 1) : 0;
    op->latency = op->valid & IBS_VALID_MISS_LATENCY ? (uint32_t)bits_at(op->data3, 32, 16) : 0;
}

enum ibs_status decode_ibs_op(struct cursor raw, struct cpu_model cpu, struct ibs_op *op)
{
    uint32_t capabilities = cursor_u32(&raw);
    struct words registers = cursor_words(&raw, capabilities & HAS_BRANCH_TARGET ? 8 : 7);
    if (raw.overrun)
        return IBS_TOO_SHORT;
    *op = (struct ibs_op){.ctl = word_at(registers, 0),
                          .data = word_at(registers, 2),
                          .data2 = word_at(registers, 3),
                          .data3 = word_at(registers, 4)};
    if ((op->ctl & OP_ENABLED_AND_VALID) != OP_ENABLED_AND_VALID)
        return IBS_NOT_VALID;
    op->tag_to_retire = (uint32_t)bits_at(op->data, 16, 16);
    op->l3_miss_only = capabilities & HAS_ZEN4_EXTENSIONS && op->ctl & OP_L3_MISS_ONLY;
    if (capabilities & HAS_LATENCY_FILTER && op->ctl & OP_LATENCY_FILTER)
        op->ldlat = ((uint32_t)bits_at(op->ctl, 59, 4) + 1) * 128;
    if (op->data & OP_BRANCH_RETIRED) {
        op->valid |= IBS_VALID_BRANCH;
        op->branch_target = word_at(registers, 7);
    }
    if (op->data3 & (LOAD | STORE))
        decode_memory_op(op, registers, capabilities, cpu);
    return IBS_OK;
}

static enum maybe bit_if(bool valid, uint64_t word, unsigned position)
{
    return valid ? (enum maybe)bits_at(word, position, 1) : MAYBE_UNKNOWN;
}

enum ibs_status decode_ibs_fetch(struct cursor raw, struct cpu_model cpu, struct ibs_fetch *fetch)
{
    static const uint64_t page_sizes[] = {4 << 10, 2 << 20, 1 << 30, 0};
    static const uint64_t page_sizes_of_erratum_1347[] = {4 << 10, 16 << 10, 2 << 20, 1 << 30};
    uint32_t capabilities = cursor_u32(&raw);
    struct words registers = cursor_words(&raw, capabilities & HAS_FETCH_EXTENSION ? 4 : 3);
    uint64_t ctl = word_at(registers, 0);
    if (raw.overrun)
        return IBS_TOO_SHORT;
    if ((ctl & FETCH_ENABLED_AND_VALID) != FETCH_ENABLED_AND_VALID)
        return IBS_NOT_VALID;
    bool errata = amd_has_zen3_errata(cpu);
    bool translated = ctl & BIT(52);
    bool measured = translated || amd_zen_generation(cpu) < 6;
    bool extended = measured && capabilities & HAS_ZEN4_EXTENSIONS;
    *fetch = (struct ibs_fetch){
        .ctl = ctl,
        .addr = word_at(registers, 1),
        .latency = measured ? (uint32_t)bits_at(ctl, 32, 16) : 0,
        .completed = ctl & BIT(50),
        .ic_miss = bit_if(measured && !errata, ctl, 51),
        .l1_tlb_miss = bit_if(measured, ctl, 55),
        .l2_tlb_miss = bit_if(measured, ctl, 56),
        .l2_miss = bit_if(measured && ctl & BIT(50), ctl, 58),
        .op_cache_miss = bit_if(extended, ctl, 60),
        .l3_miss = bit_if(extended, ctl, 61),
        .refill_latency = measured ? (uint32_t)bits_at(word_at(registers, 3), 0, 16) : 0,
        .phys_addr = translated ? word_at(registers, 2) : 0,
        .page_size = translated ? (errata ? page_sizes_of_erratum_1347 : page_sizes)[bits_at(ctl, 53, 2)] : 0,
    };
    return IBS_OK;
}
