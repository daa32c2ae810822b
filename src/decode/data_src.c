#include "decode/data_src.h"

enum {
    REMOTE_RAM = LEVELS_REMOTE_RAM_1 | LEVELS_REMOTE_RAM_2,
    ANY_RAM = LEVELS_LOCAL_RAM | REMOTE_RAM,
    REMOTE_CACHE = LEVELS_REMOTE_CACHE_1 | LEVELS_REMOTE_CACHE_2,
    /* The extended snoop field, placed above the first one. */
    SNOOP_FORWARD = 1 << 5,
    SNOOP_PEER = 1 << 6,
    BLOCKED_BY_DATA = 2,
    BLOCKED_BY_ADDRESS = 4,
};

struct flag_name {
    uint32_t flags;
    const char *name;
};

/* Where several flags are set, the first of the table wins. */
static const char *first_name(uint64_t flags, const struct flag_name *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (flags & names[i].flags)
            return names[i].name;
    return NULL;
}

/* On AMD, Linux 6.1 to 6.5 give no hops, and a cache "one hop away" is another core complex of this node. */
static bool is_in_same_node(uint64_t data_src, enum vendor vendor)
{
    uint64_t hops = bits_at(data_src, 43, 3);
    return hops ? hops == HOPS_SAME_NODE
                : vendor == VENDOR_AMD && data_src & SRC_LEVELS(LEVELS_REMOTE_CACHE_1);
}

static void decode_level(uint64_t data_src, enum vendor vendor, struct memory_access *access)
{
    static const char *const by_number[16] = {
        [LEVEL_L0] = "L0",           [LEVEL_L1] = "L1",
        [LEVEL_LFB] = "LFB",         [LEVEL_L2] = "L2",
        [LEVEL_L3] = "L3",           [LEVEL_L4] = "L4",
        [LEVEL_L2_MHB] = "L2_MHB",   [LEVEL_MSC] = "MSC",
        [LEVEL_RAM] = "RAM",         [LEVEL_CXL] = "CXL",
        [LEVEL_ANY_CACHE] = "CACHE", [LEVEL_PMEM] = "PMEM",
        [LEVEL_IO] = "IO",           [LEVEL_UNCACHED] = "UNCACHED",
    };
    static const struct flag_name by_flag[] = {
        {ANY_RAM, "RAM"},    {LEVELS_UNCACHED, "UNCACHED"},
        {LEVELS_IO, "IO"},   {REMOTE_CACHE, "CACHE"},
        {LEVELS_L3, "L3"},   {LEVELS_L2, "L2"},
        {LEVELS_LFB, "LFB"}, {LEVELS_L1, "L1"},
    };
    uint64_t flags = bits_at(data_src, 5, 14);
    uint64_t number = bits_at(data_src, 33, 4);
    /* Before Skylake, remote DRAM carries the number of L3. */
    bool trust_number =
        by_number[number] && !(flags & ANY_RAM && number != LEVEL_PMEM && number != LEVEL_CXL);
    const char *level = trust_number ? by_number[number] : first_name(flags, by_flag, LENGTH(by_flag));
    if (flags & LEVELS_MISS && !(flags & LEVELS_HIT)) {
        access->missed_level = level;
        return;
    }
    access->level = level;
    bool remote = data_src & SRC_REMOTE || flags & (REMOTE_RAM | REMOTE_CACHE);
    if (level)
        access->remote = remote && !is_in_same_node(data_src, vendor) ? MAYBE_YES : MAYBE_NO;
}

/* A field of flags whose lowest bit says "not available". */
static enum maybe flag_of(uint64_t field, unsigned flag)
{
    return field & flag ? MAYBE_YES : field & NOT_AVAILABLE ? MAYBE_UNKNOWN : MAYBE_NO;
}

struct memory_access decode_data_src(uint64_t data_src, enum vendor vendor)
{
    static const struct flag_name ops[] = {
        {OP_LOAD, "load"}, {OP_STORE, "store"}, {OP_PREFETCH, "prefetch"}, {OP_EXEC, "exec"}};
    static const struct flag_name snoops[] = {{SNOOP_HITM, "hitm"},   {SNOOP_PEER, "peer"},
                                              {SNOOP_FORWARD, "fwd"}, {SNOOP_HIT, "hit"},
                                              {SNOOP_MISS, "miss"},   {SNOOP_NONE, "none"}};
    static const struct flag_name tlbs[] = {{TLB_MISS, "miss"}, {TLB_HIT, "hit"}};
    struct memory_access access = {
        .op = first_name(bits_at(data_src, 0, 5), ops, LENGTH(ops)),
        .snoop = first_name(bits_at(data_src, 19, 5) | bits_at(data_src, 38, 2) << 5, snoops, LENGTH(snoops)),
        .tlb = first_name(bits_at(data_src, 26, 7), tlbs, LENGTH(tlbs)),
        .region = (uint8_t)bits_at(data_src, 46, 5),
        .remote = MAYBE_UNKNOWN,
        .locked = MAYBE_UNKNOWN,
        .blocked_by_data = MAYBE_UNKNOWN,
        .blocked_by_address = MAYBE_UNKNOWN,
    };
    decode_level(data_src, vendor, &access);
    if (access.op)
        access.locked = flag_of(bits_at(data_src, 24, 2), LOCK_LOCKED);
    /* Kernels that predate this field leave it zero. */
    uint64_t blocked = bits_at(data_src, 40, 3);
    if (blocked) {
        access.blocked_by_data = flag_of(blocked, BLOCKED_BY_DATA);
        access.blocked_by_address = flag_of(blocked, BLOCKED_BY_ADDRESS);
    }
    return access;
}
