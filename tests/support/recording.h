/*
 * Writes perf.data files for tests and benchmarks. It streams to disk, so a file can be of any size.
 *
 *     struct gen *g = gen_open("perf.data", .cpuid = CPUID_SKYLAKE);
 *     gen_event(g, .name = "cycles", .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
 *     gen_comm(g, .pid = 7, .name = "app", .exec = true);
 *     gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/bin/app");
 *     gen_sample(g, .pid = 7, .ip = 0x1010, .chain = LIST(CONTEXT_USER, 0x1010, 0x1234));
 *     gen_close(g);
 *
 * A field that is left out takes a default: `time` is 1,000 ns after the latest so far, and `tid` is the
 * `pid`. Events and features come before the first record. On any failure the program stops with a message.
 */
#pragma once

#include "base/text.h"
#include "decode/abi.h"

#define BASIC_FIELDS (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU | SAMPLE_PERIOD)
#define MEMORY_FIELDS (BASIC_FIELDS | SAMPLE_ADDR | SAMPLE_WEIGHT | SAMPLE_DATA_SRC)

/* A time of 0, as on the records that perf makes up for what already ran. */
#define TIME_ZERO UINT64_MAX
#define KERNEL_BASE UINT64_C(0xffffffff81000000)

#define CPUID_HASWELL "GenuineIntel,6,63,2"
#define CPUID_SKYLAKE "GenuineIntel,6,85,4"
#define CPUID_ICE_LAKE "GenuineIntel,6,106,6"
#define CPUID_SAPPHIRE_RAPIDS "GenuineIntel,6,143,8"
#define CPUID_ALDER_LAKE "GenuineIntel,6,151,2"
#define CPUID_ZEN2 "AuthenticAMD,23,49,0"
#define CPUID_ZEN3 "AuthenticAMD,25,1,1"
#define CPUID_ZEN4 "AuthenticAMD,25,17,1"
#define CPUID_ZEN5 "AuthenticAMD,26,2,1"
#define CPUID_ZEN6 "AuthenticAMD,26,80,0"

/* The types in the default PMU mappings. */
enum { PMU_CPU_ATOM = 8, PMU_IBS_FETCH = 10, PMU_IBS_OP = 11 };

/* Each event has this many ids, as if it had been opened on so many CPUs. */
enum { GEN_STREAMS = 4 };

struct gen;

struct gen_options {
    bool pipe, big_endian;
    bool unfinished;          /* as if perf had been killed: no data size and no sections */
    bool no_ids;              /* do not add SAMPLE_IDENTIFIER where there are several events */
    uint32_t compress;        /* RECORD_COMPRESSED or RECORD_COMPRESSED2 */
    uint32_t compress_block;  /* bytes to a compressed record, at most and by default 32,768 */
    uint32_t thread_files;    /* makes `path` a directory with this many data.N; see gen_use_file() */
    uint32_t attr_size;       /* default 128 */
    uint32_t cpus;            /* default 4 */
    uint32_t nodes;           /* default 1; each has an equal run of the CPUs */
    uint32_t cache_line_size; /* 0: no cache section */
    uint64_t wall_clock;      /* Unix nanoseconds at time 0; 0: no clock section */
    const char *hostname;     /* default "generated" */
    const char *os_release, *arch, *cpu_desc, *cmdline;
    const char *cpuid;    /* default CPUID_SKYLAKE */
    const char *pmus;     /* "cpu_core=4 cpu_atom=8"; by default cpu, software, tracepoint and IBS on AMD */
    const char *cpu_caps; /* "branches=32 max_precise=3" */
    const char *pmu_caps; /* "ibs_op:zen4_ibs_extensions=1 cpu_core:branches=32" */
};

struct gen_event {
    const char *name; /* NULL on the first event: the file names no event */
    uint32_t type;
    uint64_t config, config1;
    uint64_t period; /* default 1,000 */
    uint64_t fields; /* default BASIC_FIELDS */
    uint64_t read_format, branch_type;
    uint64_t user_registers, interrupt_registers; /* masks */
    uint32_t stack_size;
    uint16_t max_stack;
    uint8_t precise_ip;
    bool frequency, inherit, no_sample_id, user_only;
    bool monotonic;      /* as with `perf record -k mono` */
    uint32_t group_size; /* on a leader: it and the events after it */
};

struct gen_list {
    const uint64_t *items;
    size_t count;
};

#define LIST(...)                                                                                            \
    ((struct gen_list){(const uint64_t[]){__VA_ARGS__},                                                      \
                       sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)})

struct gen_branch {
    uint64_t from, to;
    bool mispredicted, predicted, in_transaction, aborted;
    uint16_t cycles;
    uint8_t type, speculation, new_type, privilege;
    uint64_t counters;
};

struct gen_branches {
    const struct gen_branch *items;
    size_t count;
};

/* Newest first: BRANCHES({.from = 1, .to = 2}, {.from = 3, .to = 4, .mispredicted = true}). */
#define BRANCHES(...)                                                                                        \
    ((struct gen_branches){(const struct gen_branch[]){__VA_ARGS__},                                         \
                           sizeof((const struct gen_branch[]){__VA_ARGS__}) / sizeof(struct gen_branch)})

/* A raw payload: 32 bits, then words. */
struct gen_raw {
    uint32_t head, count;
    uint64_t words[10];
};

struct gen_sample {
    uint32_t event, stream; /* what gen_event() returned, and which of its ids */
    uint64_t time;
    int32_t pid, tid;
    uint32_t cpu;
    enum cpu_mode mode; /* by default kernel or user, by the IP's top bit */
    bool exact;
    uint64_t ip;
    uint64_t period; /* default: the event's */
    uint64_t addr, phys_addr, page_size, data_src;
    uint64_t latency;
    uint16_t instr_latency, retire_latency;
    struct gen_list counters; /* running totals of this event and those after it */
    struct gen_list chain;    /* with its context markers */
    struct gen_raw raw;
    struct gen_branches branches;
    uint64_t hw_index;
    struct gen_list registers; /* one for each bit of `user_registers`; none: the sample has no user state */
    uint64_t registers_abi;    /* default 2: 64 bits */
    const void *stack;         /* padded to the event's `stack_size` */
    size_t stack_used;
    struct gen_list extra; /* words after the known fields */
};

struct gen_mmap {
    uint64_t time;
    int32_t pid, tid; /* pid -1: the kernel */
    uint64_t start, length, offset;
    const char *path;
    const char *build_id; /* in hex; takes the inode's place */
    uint64_t inode, inode_generation;
    uint32_t major, minor;
    bool data, shared;
    bool writable;  /* of code; data always is */
    bool version_1; /* MMAP, not MMAP2 */
};

struct gen_comm {
    uint64_t time;
    int32_t pid, tid;
    const char *name;
    bool exec;
};

struct gen_task {
    uint64_t time;
    int32_t pid, tid;
    int32_t parent, parent_tid; /* `parent` defaults to `pid`: a new thread */
    bool synthesized;
};

struct gen_ksymbol {
    uint64_t time, start;
    uint32_t length;
    const char *name;
    bool removed;
};

/* Any other record. A kernel type gets the sample id after its body. */
struct gen_record {
    uint32_t type;
    uint16_t misc;
    uint32_t event;
    uint64_t time;
    int32_t pid, tid;
    struct gen_list words; /* the body: these, then `bytes` */
    const void *bytes;
    size_t size;
};

#define gen_open(path, ...) gen_open_with(path, &(struct gen_options){__VA_ARGS__})
#define gen_event(g, ...) gen_event_with(g, &(struct gen_event){__VA_ARGS__})
#define gen_sample(g, ...) gen_sample_with(g, &(struct gen_sample){__VA_ARGS__})
#define gen_mmap(g, ...) gen_mmap_with(g, &(struct gen_mmap){__VA_ARGS__})
#define gen_comm(g, ...) gen_comm_with(g, &(struct gen_comm){__VA_ARGS__})
#define gen_fork(g, ...) gen_task_with(g, RECORD_FORK, &(struct gen_task){__VA_ARGS__})
#define gen_exit(g, ...) gen_task_with(g, RECORD_EXIT, &(struct gen_task){__VA_ARGS__})
#define gen_ksymbol(g, ...) gen_ksymbol_with(g, &(struct gen_ksymbol){__VA_ARGS__})
#define gen_record(g, ...) gen_record_with(g, &(struct gen_record){__VA_ARGS__})

/* The strings in `options` and in events must last until gen_close(). "-" is standard output, for a pipe. */
struct gen *gen_open_with(const char *path, const struct gen_options *options);
/* Returns the event's index: 0, 1, ... */
uint32_t gen_event_with(struct gen *g, const struct gen_event *event);
uint64_t gen_event_id(uint32_t event, uint32_t stream);
/* An entry of the build-id section. The kernel's is for a path in brackets, or a module's. */
void gen_build_id(struct gen *g, const char *path, const char *hex);
/* Sets a header section's bytes, in place of the usual ones. NULL leaves the section out. */
void gen_feature(struct gen *g, unsigned feature, const void *bytes, size_t size);

void gen_sample_with(struct gen *g, const struct gen_sample *sample);
void gen_mmap_with(struct gen *g, const struct gen_mmap *mmap);
/* The kernel's own map, of 16 MiB at `text`. */
void gen_kernel(struct gen *g, uint64_t text);
void gen_comm_with(struct gen *g, const struct gen_comm *comm);
void gen_task_with(struct gen *g, uint32_t type, const struct gen_task *task);
void gen_ksymbol_with(struct gen *g, const struct gen_ksymbol *ksymbol);
void gen_record_with(struct gen *g, const struct gen_record *record);
void gen_lost(struct gen *g, uint32_t event, uint64_t count);
void gen_lost_samples(struct gen *g, uint32_t event, uint64_t count);
void gen_throttle(struct gen *g, uint32_t event);
void gen_deferred(struct gen *g, int32_t pid, int32_t tid, uint64_t cookie, struct gen_list chain);
void gen_round(struct gen *g);
/* A RECORD_TRACING_DATA or RECORD_AUXTRACE, followed by `size` bytes that are not records. */
void gen_payload(struct gen *g, uint32_t type, uint32_t size);
/* Bytes as they are, never compressed: for damage. */
void gen_bytes(struct gen *g, const void *bytes, size_t size);

/* Sends the records that follow to data.`number` of a directory. */
void gen_use_file(struct gen *g, uint32_t number);
/* Where the next record will start, in a file that is not compressed. */
uint64_t gen_offset(struct gen *g);
void gen_close(struct gen *g);
