/* Sample records, and the sample id that ends other records. */
#pragma once

#include "decode/attr.h"
#include "decode/records.h"

enum { BRANCH_WORDS = 3, REGISTERS_ABI_32 = 1, REGISTERS_ABI_64 = 2 };

/* Arrays point into the record. A field that is not in `fields` is zero. */
struct sample {
    uint64_t fields; /* the SAMPLE_ bits that were decoded */
    enum cpu_mode mode;
    bool exact_ip;
    bool cut_short; /* the record ended before its last field */
    int32_t pid, tid;
    uint32_t cpu;
    uint64_t id, ip, time, addr, period;
    struct words counters; /* see sample_counter() */
    struct words chain;
    struct cursor raw;
    struct words branches; /* BRANCH_WORDS for each entry, newest first */
    struct words branch_counters;
    uint64_t hw_index;
    uint64_t registers_abi;
    struct words registers; /* of user code, in the order of the attr's mask */
    struct cursor stack;    /* of user code, from the stack pointer up */
    bool stack_filled;      /* the copy ends where the buffer did, so the stack may go on */
    uint64_t latency, instr_latency, retire_latency;
    uint64_t data_src, phys_addr, cgroup, data_page_size;
    struct words interrupt_registers;
    struct cursor aux; /* a piece of hardware trace */
};

/* A running total of a `:S` sample. */
struct counter {
    uint64_t value, id;
};

/* Fails if even the fixed fields at the start are not all there. */
bool decode_sample(const struct attr *attr, const struct record *record, struct sample *sample);
/* From perf 6.16 on, a sample of `perf record --off-cpu` has its thread, its period and its stack in the raw
 * payload. */
void unpack_off_cpu_sample(struct sample *sample);
size_t sample_counter_count(const struct attr *attr, const struct sample *sample);
struct counter sample_counter(const struct attr *attr, const struct sample *sample, size_t index);

/* Where a record's id and time are: 1-based words from its start for a sample, from its end otherwise. */
struct record_layout {
    uint8_t id, time, tid, cpu; /* 0: not there */
};

struct record_layout sample_layout(const struct attr *attr);
struct record_layout trailer_layout(const struct attr *attr);

/* A cursor at a word of the layout; it overruns if the word is not there. */
static inline struct cursor record_word(const struct record *record, uint8_t position)
{
    struct cursor body = record->body;
    size_t size = cursor_left(&body);
    size_t bytes = (size_t)position * 8;
    if (!position || bytes > size)
        cursor_take(&body, size + 1);
    else
        cursor_take(&body, record->type == RECORD_SAMPLE ? bytes - 8 : size - bytes);
    return body;
}

/* A thread that was put on a CPU, or taken off it. */
struct switch_record {
    int32_t pid, tid, other_pid, other_tid;
    uint32_t cpu;
    bool is_out, preempted, has_tid, has_cpu, has_other;
};

bool decode_switch(const struct record *record, struct record_layout trailer, struct switch_record *change);

const char *cpu_mode_name(enum cpu_mode mode);
