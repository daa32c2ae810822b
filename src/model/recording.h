/*
 * What perfdb keeps of a recording, as plain structs. The import fills them, the store saves and loads them,
 * and reports read them. Nothing here knows how they are stored.
 *
 * Whatever repeats is kept once, as a row of a table, and referred to by its id. Ids are dense within one
 * recording and count from 1, so a table loads as an array. For example:
 *
 *     sample -> context -> event, process         who ran where
 *            -> code -> binary, source            the instruction, free of ASLR, and its names
 *            -> stack -> callers, locations       how it got there
 *            -> access, area -> variables         what memory did, and what lay at the address
 *
 * An id of 0 means "none", and a NULL text "not known". A number that can be missing says in its comment
 * how: as 0, or as UNKNOWN where 0 is a value. Signed numbers are held with their bits as they are.
 */
#pragma once

#include "base/memory.h"

/* No address, time or count that hardware records has this value. */
#define UNKNOWN UINT64_C(0x8000a5c396e17b4d)

static inline uint64_t known_if(bool known, uint64_t value)
{
    return known ? value : UNKNOWN;
}

static inline uint64_t known_or(uint64_t value, uint64_t otherwise)
{
    return value == UNKNOWN ? otherwise : value;
}

/* From a number or flag that is negative when unknown. */
static inline uint64_t known_unless_negative(int64_t value)
{
    return known_if(value >= 0, (uint64_t)value);
}

/* Each has a struct below. Column chunks are filed under these numbers, so a new one goes at the end. */
enum table {
    TABLE_RECORDINGS,
    TABLE_DIAGNOSTICS,
    TABLE_EVENTS,
    TABLE_PROCESSES,
    TABLE_MAPPINGS,
    TABLE_UNMAPPINGS,
    TABLE_BINARIES,
    TABLE_CODE,
    TABLE_LOCATIONS,
    TABLE_CALLERS,
    TABLE_STACKS,
    TABLE_CONTEXTS,
    TABLE_ACCESSES,
    TABLE_AREAS,
    TABLE_SAMPLES,
    TABLE_FETCHES,
    TABLE_EDGES,
    TABLE_BRANCH_STACKS,
    TABLE_NAMES,
    TABLE_SOURCES,
    TABLE_INLINES,
    TABLE_VARIABLES,
    TABLE_FIELDS,
    TABLE_ALIASES,
    TABLE_CHUNKS, /* the store's own */
    TABLE_TYPES,
    TABLE_LEAVES,
    TABLE_TARGETS,
    TABLE_ORIGINS,
    TABLE_BLOCK_KINDS,
    TABLE_ALLOCATIONS,
    TABLE_BLOCK_USES,
    TABLE_SITES, /* of struct name_row, under its origin's id */
    TABLE_BLOCK_TYPES,
    TABLE_FUNCTIONS,
    TABLE_FUNCTION_CODE, /* see model/function_code.h */
    TABLE_LABELS,
    TABLE_SWITCHES,
    TABLE_WAITS,
    TABLE_PAYLOADS,
    TABLE_MEMBERS,
    TABLE_USES,
    TABLE_COUNT,
};

#define TABLE_BIT(table) (UINT64_C(1) << (table))

struct recording_row {
    uint32_t id;
    uint64_t base; /* the store's to set; see public_id() */
    const char *name, *path, *digest;
    uint64_t size;        /* on disk, so that a file of another size need not be hashed twice; or 0 */
    uint64_t recorded_at; /* Unix seconds; a binary that changed later is not the recorded one */
    const char *hostname, *os_release, *perf_version, *arch, *cpu_desc, *cpuid, *cmdline;
    uint64_t nr_cpus, cache_line_size, elf_machine;    /* or 0 */
    uint64_t l1_size, l2_size, l3_size, nr_nodes;      /* or 0; the first are of a core's caches of data */
    uint64_t line_mask;                                /* the line size less one, or the architecture's */
    uint64_t first_time, last_time, wall_clock_offset; /* or UNKNOWN */
    uint64_t samples, complete;
    uint64_t has_inferred; /* accesses; so the views of other recordings need not ask for each sample */
    uint64_t import_order; /* a replacement has a new id, but keeps this */
};

/* The id that the views show for a row: unique in the whole database. */
static inline uint64_t public_id(const struct recording_row *recording, uint64_t id)
{
    return recording->base + id;
}

/* The reverse. */
static inline uint64_t own_id(const struct recording_row *recording, uint64_t shown)
{
    return shown - recording->base;
}

struct diagnostic_row {
    const char *code, *message;
    uint64_t count;
};

struct event_row {
    const char *name, *pmu, *mechanism, *period_unit, *branch_mode, *call_graph;
    uint64_t precise_ip, lost;
    uint64_t precise_distribution, l3_miss_only, streaming_stores_only, period_sum; /* or UNKNOWN */
    uint64_t ldlat, fetchlat;                                                       /* or 0 */
    uint64_t samples, mem_samples, latency_samples, address_samples, ibs_samples, branches;
    /* Or 0: its samples of time that code/blame.h applies to, those with an inferred access, and with its
     * address. */
    uint64_t time_samples, inferred_samples, inferred_addresses;
    uint64_t waits;        /* or 0: its samples that have a row of TABLE_WAITS */
    uint64_t auxiliary;    /* it measures nothing itself */
    uint64_t all_branches; /* no filter on the kind of branch, so the code between two ran straight */
};

/* A forked process holds its parent's mappings up to `last_mapping` without rows of its own. */
struct process_row {
    uint64_t pid;
    const char *comm;
    uint64_t start_time, end_time; /* or 0 */
    uint32_t parent, last_mapping;
};

struct mapping_row {
    uint32_t process; /* 0: the kernel */
    uint64_t start_addr, end_addr, file_offset;
    const char *dso;
    uint64_t start_time; /* or 0 */
};

/* A mapping that one process lost, when `last_mapping` was the newest. It is filed under the mapping. */
struct unmapping_row {
    uint32_t mapping, process, last_mapping;
    uint64_t time;
};

struct binary_row {
    const char *dso, *short_name; /* the second is the last part of the first */
    const char *path;             /* `dso` before its UTF-8 was repaired */
    uint64_t kind;                /* enum binary_kind */
    const char *build_id, *reference_symbol;
    uint64_t build_id_padded, code_offset, samples;
    uint64_t inode;                                                   /* or UNKNOWN */
    uint64_t inode_generation, load_addr, load_size, pid, parent_pid; /* or 0; see struct binary_identity */
    /* What `symbolize` found. */
    const char *symbols_from, *problem;
    const char *field_problem; /* why its code that has no target names no field */
    uint64_t symbols_rank, unverified, too_deep, has_code; /* or 0 */
    uint64_t modified_at;                                  /* of its file, in Unix nanoseconds; or 0 */
};

/*
 * A place in a binary. With no binary, `offset` is the address; but one row, with `offset` 0 and `is_return`,
 * stands for all such return addresses, and for the code of a sample that has no IP.
 */
struct code_row {
    uint64_t offset;
    uint32_t binary, is_return;
};

enum origin { ORIGIN_SAMPLE, ORIGIN_CALLCHAIN, ORIGIN_LBR, ORIGIN_LBR_STITCHED, ORIGIN_DWARF };

/* Code at a run-time address, as a frame or a branch saw it. */
struct location_row {
    uint64_t ip; /* or UNKNOWN */
    uint32_t code, origin;
};

enum { FRAMES_PER_ROW = 3 };

/*
 * A row of TABLE_STACKS or of TABLE_CALLERS. Stacks are a tree, and a row's caller has a smaller id. Rows are
 * dear, so each holds three frames. They are counted off from the root, so that stacks which start alike
 * share rows, and the stack's own row has the one to three that are left.
 */
struct frames_row {
    uint64_t frames[FRAMES_PER_ROW]; /* innermost first; a stack's may end with zeros */
    uint32_t caller, truncated;
};

/*
 * A frame is the id of a location, or else a return address that lies in no mapping. Code without frame
 * pointers yields such numbers by the million, and they seldom repeat.
 */
static inline bool is_stray_frame(uint64_t frame)
{
    return frame > UINT32_MAX;
}

/* All that many samples share about who ran where. */
struct context_row {
    uint32_t event, process;
    uint64_t pid, tid, cpu, cpu_node; /* or UNKNOWN */
    const char *comm, *mode, *cgroup;
    const char *last_comm; /* of its thread; not stored, see find_last_names() */
    uint64_t exact_ip;
};

/* See code/patterns.h. Stored in the database, so the numbers stay. */
enum access_pattern {
    PATTERN_UNKNOWN, /* it is in no loop of its own function */
    PATTERN_FIXED,
    PATTERN_SPINNING,
    PATTERN_SEQUENTIAL,
    PATTERN_STRIDED,
    PATTERN_CHASING,
    PATTERN_SCATTERED,
    PATTERN_ACROSS_ROWS, /* one column of rows that an array points to; users see it as strided */
};

/* Each may be 0. */
struct pattern_row {
    uint64_t step; /* in bytes, with a sign */
    uint32_t kind;
    uint32_t reach;         /* its index lets it touch no more bytes than these */
    uint32_t before, after; /* the bytes from its loop's first instruction, and to the last */
    uint32_t length;        /* of that loop, in instructions */
    uint32_t turns_left;    /* of a strided loop, at a sample that has registers; rounded up */
};

static inline bool goes_down_column(const struct pattern_row *pattern)
{
    return pattern->kind == PATTERN_STRIDED || pattern->kind == PATTERN_ACROSS_ROWS;
}

static inline enum access_pattern pattern_of_step(uint64_t step)
{
    enum { LINE = 64 };
    return step + LINE - 1 < 2 * LINE - 1 ? PATTERN_SEQUENTIAL : PATTERN_STRIDED;
}

/* What a sample's `lead` is, where its instruction has overwritten the address. Stored in the database. */
enum lead {
    LEAD_NONE,
    LEAD_NEXT,   /* where a chase goes next, or the object that it is at */
    LEAD_ARRAY,  /* the start of the array that was indexed */
    LEAD_FEEDER, /* where the pointer was loaded from */
    LEAD_COLUMN, /* the offset in its row */
    LEAD_TWIN,   /* a number that moves in step with the address */
};

/* A kind of memory access. One that was inferred from a sample of time has `code`, and is that instruction's
 * alone. */
struct access_row {
    const char *op, *level, *missed_level, *snoop, *tlb;
    uint64_t data_src, remote, locked, blocked_by_data, blocked_by_address; /* or UNKNOWN */
    uint64_t page_size, access_size, region;                                /* or 0 */
    /* See struct blame in code/blame.h. */
    uint64_t distance; /* with a sign */
    uint32_t code, is_written_back, lead;
    struct pattern_row pattern;
};

/* Where data lies. Its variables, if any, are those of the binary whose code is mapped at `code_addr`. */
struct area_row {
    const char *mapping;
    uint32_t binary;
    uint32_t shared_id; /* the same for all mappings of one shared object, and for all of the kernel */
    /* Each may be UNKNOWN. */
    uint64_t code_addr, code_offset;
    uint64_t shared_addr; /* where the shared object's first byte would be */
    uint64_t bias;        /* a run-time address less its ELF address; `symbolize` finds it */
    uint64_t start_addr, end_addr, file_offset; /* of the mapping */
};

/* Every member is a word, because each is also a field of a batch; see model/batch.h. */
struct sample_row {
    uint64_t context, code, stack;
    uint64_t time, period; /* or UNKNOWN */
    /* Each may be 0. */
    uint64_t interrupt; /* a location */
    uint64_t access;    /* set for memory samples, and where an access is inferred */
    uint64_t latency, area, addr, phys_addr;
    uint64_t latencies; /* the instruction's in the low 16 bits, the retirement's above */
    union {
        uint64_t ibs_target;
        uint64_t lead; /* of an inferred access without an address; see enum lead */
    };
    /* UNKNOWN unless it is an IBS op. The first is an enum ibs_validity. */
    uint64_t ibs_valid, ibs_ctl, ibs_data, ibs_data2, ibs_data3;
};

/* An IBS fetch, under its sample's id. Its members are fields of a batch too. */
struct fetch_row {
    uint64_t ctl, completed;
    uint64_t ic_miss, l2_miss, l3_miss, op_cache_miss, l1_tlb_miss, l2_tlb_miss; /* or UNKNOWN */
    uint64_t latency, refill_latency, page_size, addr, phys_addr;                /* or 0 */
};

/* A stack that allocated, with the sums of all its blocks. */
struct origin_row {
    uint32_t stack, is_pool;
    uint64_t blocks, bytes;
};

/* All that many blocks share. */
struct block_kind_row {
    uint32_t origin;
    uint64_t size;
};

/* A block that a sample touched. There may be as many as samples, so reports never load them. */
struct allocation_row {
    uint32_t process, kind;
    uint64_t tid, addr, start_time;
    uint64_t end_time; /* or 0 */
};

/* The block that a sample touched, under the sample's id. Its members are fields of a batch too. */
struct block_use_row {
    uint64_t allocation, kind; /* or 0 */
    uint64_t offset;           /* or UNKNOWN */
};

/* How long a thread stayed off the CPU after a sample, under the sample's id. Its members are fields of a
 * batch too. */
struct wait_row {
    uint64_t off_cpu;   /* or 0 */
    uint64_t preempted; /* or UNKNOWN */
};

/* A tracepoint's fields as a JSON object, under its sample's id. */
struct payload_row {
    const char *fields;
};

struct switch_row {
    uint64_t time, cpu, pid, tid, other_pid, other_tid; /* or UNKNOWN */
    uint32_t is_out, preempted;
};

struct label_row {
    const char *key, *value;
};

/* A kind of branch, with its totals. */
struct edge_row {
    uint32_t event, from, to; /* the last two are locations */
    uint64_t mispredicted;    /* or UNKNOWN */
    const char *type, *speculation;
    uint64_t in_transaction, aborted, count, timed_count;
    uint64_t cycles_sum; /* or 0 */
};

/* An entry of a branch stack is its edge << BRANCH_CYCLE_BITS | its cycles; 0 is an unfilled slot. */
enum { BRANCH_CYCLE_BITS = 16 };

/* Under its sample's id. */
struct branch_stack_row {
    uint64_t hw_index; /* or UNKNOWN */
    const uint64_t *entries, *counters;
    size_t entry_count, counter_count;
};

/* The rest is what `symbolize` writes. */
struct name_row {
    const char *name;
};

/* Under its code's id. Symbols and files are names; a line may be 0. */
struct source_row {
    uint32_t symbol;
    uint32_t file, line;              /* the innermost */
    uint32_t outer_file, outer_line;  /* in the function that holds the code */
    uint64_t dso_addr, symbol_offset; /* or UNKNOWN */
};

struct inline_row {
    uint32_t code, level; /* level 1 is the innermost */
    uint32_t symbol, file, line;
};

/* A function whose code is stored. */
struct function_row {
    uint32_t binary, symbol;
    uint64_t address, offset; /* of its start: as `dso_addr`, and as its code has it */
    uint64_t machine;         /* e_machine */
};

/* Another name of a function, as `free` is of `__libc_free`. */
struct alias_row {
    uint32_t binary, symbol;
    const char *alias;
};

/*
 * A variable that samples touched, whose owner is a binary; or a part of a type, whose owner is that type.
 * The parts of a type do not overlap, and an array is one part, with a stride.
 */
struct extent_row {
    uint32_t owner, type;         /* `type` is 0 if it has no parts */
    uint64_t start, size, stride; /* a variable has a stride if it is an array of its `data_type` */
    const char *name;
    uint32_t data_type; /* of a variable or, if it is an array, of its elements; a row of TABLE_TYPES */
    /* Of an array part. In Fortran's order, `is_column` says that its index goes before that of the array
     * around it. */
    uint64_t first_index, is_column;
};

/* How far advice may rearrange a type. Stored in the database, so the numbers stay. */
enum freedom {
    FREEDOM_UNKNOWN,  /* an earlier perfdb stored it */
    FREEDOM_NONE,     /* it is a library's, or laid out on purpose, or no struct */
    FREEDOM_TO_SPLIT, /* where its members would go cannot be told */
    FREEDOM_TO_ORDER,
};

/* A type that samples touched. No two have the same name. */
struct type_row {
    const char *name;
    uint64_t size;
    uint64_t shape;       /* a hash of its name in the source, and of its leaves' names and places */
    uint64_t identity;    /* the same with their types; or 0 */
    const char *source;   /* the last parts of the paths of its binary and of its source file */
    const char *typedefs; /* its other names, each followed by a line feed */
    uint64_t freedom;
    uint64_t front, most_front, alignment, most_alignment; /* see model/placing.h */
};

/* Stored in the database, so the numbers stay. */
enum member_role {
    ROLE_FRONT, /* a base class, or the pointer to the virtual functions */
    ROLE_FIRST, /* a struct at the start, to which pointers may be cast */
    ROLE_FREE,
    ROLE_LAST,     /* an array at the end, which may be split off but not moved */
    ROLE_OPEN_END, /* one that may reach past the end */
};

/* A member of a struct that advice may rearrange. They are numbered in the source's order. */
struct member_row {
    uint32_t type, number;
    const char *name; /* several, with commas, for an anonymous struct or union; NULL with ROLE_FRONT */
    uint64_t role, is_bits;
    uint64_t first_bit, bits;
    uint64_t alignment, most_alignment;
};

/* Bytes of a type that a region's code uses; see code/uses.h. A region goes by the id of some of its code. */
struct use_row {
    uint32_t region, number;
    uint64_t type, offset, size;
};

/* A leaf field of a type; see code/layouts.h. They are numbered by rising offset. */
struct leaf_row {
    uint32_t type, number;
    const char *path, *type_name;
    const char *member; /* as `data_member` has it; NULL if another leaf shares its bytes */
    uint64_t offset, size;
    uint64_t stride, count, element_size; /* or 0 */
    uint64_t element_offset;              /* where the first element of its array starts */
    uint64_t own_length; /* of the part of `path` that names members of the user's own structs; or UNKNOWN */
    uint64_t is_bits;
};

/* How a target got its name; see code/anchors.h. Stored in the database, so the numbers stay. */
enum target_naming {
    NAMED_AS_FIELD,
    NAMED_BY_ANCHOR,
    NAMED_VAGUELY, /* after a local variable or a `void *`, so its block's name is the better one */
};

/* Under its code's id: what the instruction's memory operand points to. */
struct target_row {
    uint32_t type, member; /* the second is a name. Both are 0 for what has none */
    uint64_t offset;       /* UNKNOWN where it is unknown what the operand points to */
    uint64_t size;         /* of the access; or 0 */
    uint32_t region;       /* 0: what its loop or function uses is unknown */
    uint32_t is_merged;    /* several functions have this code */
    uint32_t naming;
    uint32_t wrappers;          /* of a return address; see code/wrappers.h */
    struct pattern_row pattern; /* an inferred access has its own */
};

/*
 * Under its kind's id: the type of the object that such blocks hold from `start` on, or of each in an array.
 * What lies past that object, and past `rest_start`, goes by the name `rest`. Either may be 0.
 */
struct block_type_row {
    uint32_t type, is_array;
    uint64_t start;
    uint32_t rest, rest_start;
};
