/* The kernel's description of a memory access: what it was, and what served it. */
#pragma once

#include "decode/event_kind.h"

/* Each field's flags, at their place in the word. */
#define SRC_OP(flags) ((uint64_t)(flags))
#define SRC_LEVELS(flags) ((uint64_t)(flags) << 5)
#define SRC_SNOOP(flags) ((uint64_t)(flags) << 19)
#define SRC_LOCK(flags) ((uint64_t)(flags) << 24)
#define SRC_TLB(flags) ((uint64_t)(flags) << 26)
#define SRC_NUMBER(number) ((uint64_t)(number) << 33)
#define SRC_REMOTE (UINT64_C(1) << 37)
#define SRC_HOPS(hops) ((uint64_t)(hops) << 43)

enum { NOT_AVAILABLE = 1 }; /* in every field of flags */
enum { OP_LOAD = 2, OP_STORE = 4, OP_PREFETCH = 8, OP_EXEC = 16 };
enum { SNOOP_NONE = 2, SNOOP_HIT = 4, SNOOP_MISS = 8, SNOOP_HITM = 16 };
enum { LOCK_LOCKED = 2 };
enum { TLB_HIT = 2, TLB_MISS = 4, TLB_L1 = 8, TLB_L2 = 16, TLB_WALKER = 32, TLB_OS = 64 };
enum { HOPS_SAME_NODE = 1, HOPS_OTHER_NODE = 2 };

/* The older encoding of the level. */
enum {
    LEVELS_HIT = 0x2,
    LEVELS_MISS = 0x4,
    LEVELS_L1 = 0x8,
    LEVELS_LFB = 0x10,
    LEVELS_L2 = 0x20,
    LEVELS_L3 = 0x40,
    LEVELS_LOCAL_RAM = 0x80,
    LEVELS_REMOTE_RAM_1 = 0x100,
    LEVELS_REMOTE_RAM_2 = 0x200,
    LEVELS_REMOTE_CACHE_1 = 0x400,
    LEVELS_REMOTE_CACHE_2 = 0x800,
    LEVELS_IO = 0x1000,
    LEVELS_UNCACHED = 0x2000,
};

/* The newer one. */
enum level_number {
    LEVEL_NONE,
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_L4,
    LEVEL_L2_MHB,
    LEVEL_MSC,
    LEVEL_L0,
    LEVEL_UNCACHED,
    LEVEL_CXL,
    LEVEL_IO,
    LEVEL_ANY_CACHE,
    LEVEL_LFB,
    LEVEL_RAM,
    LEVEL_PMEM,
    LEVEL_NOT_AVAILABLE,
};

/* Names are those of the mem_samples view; NULL is "not measured". */
struct memory_access {
    const char *op, *level, *missed_level, *snoop, *tlb;
    enum maybe remote, locked, blocked_by_data, blocked_by_address;
    uint8_t region; /* 0: none */
};

/* Some bits mean different things on different vendors' CPUs. */
struct memory_access decode_data_src(uint64_t data_src, enum vendor vendor);

static inline bool data_src_has_op(uint64_t data_src)
{
    return data_src & (OP_LOAD | OP_STORE | OP_PREFETCH | OP_EXEC);
}
