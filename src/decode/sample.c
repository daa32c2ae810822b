#include "decode/sample.h"

#include "base/memory.h"

enum {
    FIXED_FIELDS = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR | SAMPLE_ID |
                   SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD,
};

struct decoding {
    const struct attr *attr;
    struct cursor body;
    uint64_t wanted; /* the fields still to come */
    struct sample *sample;
};

static unsigned count_bits(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

static inline uint64_t word_if(struct decoding *d, uint64_t field)
{
    return d->wanted & field ? cursor_u64(&d->body) : 0;
}

/* Notes that a field was read, if it was asked for and all there. */
static inline bool finish(struct decoding *d, uint64_t field)
{
    if (d->body.overrun)
        d->wanted = 0;
    d->sample->fields |= d->wanted & field;
    return d->wanted & field;
}

static inline uint64_t word_field(struct decoding *d, uint64_t field)
{
    uint64_t value = word_if(d, field);
    finish(d, field);
    return value;
}

static inline void decode_fixed_fields(struct decoding *d)
{
    struct sample *sample = d->sample;
    sample->id = word_if(d, SAMPLE_IDENTIFIER);
    sample->ip = word_if(d, SAMPLE_IP);
    if (d->wanted & SAMPLE_TID) {
        sample->pid = (int32_t)cursor_u32(&d->body);
        sample->tid = (int32_t)cursor_u32(&d->body);
    }
    sample->time = word_if(d, SAMPLE_TIME);
    if (sample->time >= FIRST_MADE_UP_TIME) {
        sample->time = 0;
        d->wanted &= ~(uint64_t)SAMPLE_TIME;
    }
    sample->addr = word_if(d, SAMPLE_ADDR);
    if (d->wanted & SAMPLE_ID)
        sample->id = cursor_u64(&d->body);
    word_if(d, SAMPLE_STREAM_ID);
    if (d->wanted & SAMPLE_CPU) {
        sample->cpu = cursor_u32(&d->body);
        cursor_take(&d->body, 4);
    }
    sample->period = word_if(d, SAMPLE_PERIOD);
    finish(d, FIXED_FIELDS);
}

static unsigned time_words(const struct attr *attr)
{
    return count_bits(attr->read_format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
}

/* A lone counter has its times after the value; a group has them once, before all counters. */
static unsigned counter_words(const struct attr *attr)
{
    return 1 + count_bits(attr->read_format & (READ_ID | READ_LOST)) +
           (attr->read_format & READ_GROUP ? 0 : time_words(attr));
}

static inline void decode_counters(struct decoding *d)
{
    if (d->attr->read_format > READ_KNOWN_FORMATS) {
        d->wanted = 0;
        return;
    }
    uint64_t count = 1;
    if (d->attr->read_format & READ_GROUP) {
        count = cursor_u64(&d->body);
        cursor_words(&d->body, time_words(d->attr));
    }
    d->sample->counters = cursor_words(&d->body, MIN(count, UINT32_MAX) * counter_words(d->attr));
    finish(d, SAMPLE_READ);
}

static inline void decode_branch_stack(struct decoding *d)
{
    uint64_t type = d->attr->branch_sample_type;
    uint64_t count = cursor_u64(&d->body);
    if (type & BRANCH_HW_INDEX)
        d->sample->hw_index = cursor_u64(&d->body);
    d->sample->branches = cursor_words(&d->body, MIN(count, UINT32_MAX) * BRANCH_WORDS);
    if (type & BRANCH_COUNTERS)
        d->sample->branch_counters = cursor_words(&d->body, count);
    finish(d, SAMPLE_BRANCH_STACK);
    if (type > BRANCH_KNOWN_TYPES)
        d->wanted = 0;
}

static inline struct words decode_registers(struct decoding *d, uint64_t field, uint64_t mask, uint64_t *abi)
{
    *abi = cursor_u64(&d->body);
    struct words registers = cursor_words(&d->body, *abi ? count_bits(mask) : 0);
    finish(d, field);
    if (*abi > REGISTERS_ABI_64) { /* more registers follow, in a layout that is newer than this program */
        d->wanted = 0;
        d->sample->cut_short = true;
    }
    return registers;
}

static inline void decode_stack(struct decoding *d)
{
    uint64_t size = cursor_u64(&d->body);
    struct cursor buffer = cursor_part(&d->body, size);
    uint64_t used = size ? cursor_u64(&d->body) : 0;
    if (finish(d, SAMPLE_STACK_USER)) {
        d->sample->stack = cursor_part(&buffer, MIN(used, size));
        d->sample->stack_filled = used >= size;
    }
}

static inline void decode_weight(struct decoding *d)
{
    uint64_t weight = word_field(d, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT);
    d->sample->latency = weight;
    if (d->wanted & SAMPLE_WEIGHT_STRUCT) {
        d->sample->latency = bits_at(weight, 0, 32);
        d->sample->instr_latency = bits_at(weight, 32, 16);
        d->sample->retire_latency = bits_at(weight, 48, 16);
    }
}

static inline void decode_arrays(struct decoding *d)
{
    struct sample *sample = d->sample;
    if (d->wanted & SAMPLE_READ)
        decode_counters(d);
    if (d->wanted & SAMPLE_CALLCHAIN) {
        sample->chain = cursor_words(&d->body, cursor_u64(&d->body));
        finish(d, SAMPLE_CALLCHAIN);
    }
    if (d->wanted & SAMPLE_RAW) {
        sample->raw = cursor_part(&d->body, cursor_u32(&d->body));
        finish(d, SAMPLE_RAW);
    }
    if (d->wanted & SAMPLE_BRANCH_STACK)
        decode_branch_stack(d);
    if (d->wanted & SAMPLE_REGS_USER)
        sample->registers =
            decode_registers(d, SAMPLE_REGS_USER, d->attr->user_registers, &sample->registers_abi);
    if (d->wanted & SAMPLE_STACK_USER)
        decode_stack(d);
}

static inline void decode_last_fields(struct decoding *d)
{
    uint64_t abi;
    decode_weight(d);
    d->sample->data_src = word_field(d, SAMPLE_DATA_SRC);
    word_field(d, SAMPLE_TRANSACTION);
    if (d->wanted & SAMPLE_REGS_INTR)
        d->sample->interrupt_registers =
            decode_registers(d, SAMPLE_REGS_INTR, d->attr->interrupt_registers, &abi);
    d->sample->phys_addr = word_field(d, SAMPLE_PHYS_ADDR);
    d->sample->cgroup = word_field(d, SAMPLE_CGROUP);
    d->sample->data_page_size = word_field(d, SAMPLE_DATA_PAGE_SIZE);
    word_field(d, SAMPLE_CODE_PAGE_SIZE);
    if (d->wanted & SAMPLE_AUX) {
        d->sample->aux = cursor_part(&d->body, cursor_u64(&d->body));
        finish(d, SAMPLE_AUX);
    }
}

bool decode_sample(const struct attr *attr, const struct record *record, struct sample *sample)
{
    static const struct sample empty;
    *sample = empty;
    sample->mode = record->misc & MISC_MODE_MASK;
    sample->exact_ip = record->misc & MISC_EXACT_IP;
    struct decoding d = {attr, record->body, attr->sample_type, sample};
    decode_fixed_fields(&d);
    if (d.body.overrun)
        return false;
    decode_arrays(&d);
    decode_last_fields(&d);
    sample->cut_short |= d.body.overrun;
    return true;
}

void unpack_off_cpu_sample(struct sample *sample)
{
    struct cursor raw = sample->raw;
    uint64_t both = cursor_u64(&raw);
    const int32_t ids[] = {(int32_t)both, (int32_t)(both >> 32)};
    uint64_t period = cursor_u64(&raw);
    struct words chain = cursor_words(&raw, cursor_u64(&raw));
    uint64_t cgroup = cursor_u64(&raw);
    if (raw.overrun)
        return;
    sample->fields |= SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | SAMPLE_CALLCHAIN;
    /* The sums that perf writes at the end have no time, and the process first. The kernel puts the thread
     * first. */
    sample->pid = sample->fields & SAMPLE_TIME ? ids[1] : ids[0];
    sample->tid = sample->fields & SAMPLE_TIME ? ids[0] : ids[1];
    sample->period = period;
    sample->chain = chain;
    sample->ip = word_at(chain, 1); /* after the mark of user code */
    sample->mode = MODE_USER;
    sample->cgroup = cgroup;
    sample->raw = (struct cursor){0};
}

size_t sample_counter_count(const struct attr *attr, const struct sample *sample)
{
    return sample->counters.count / counter_words(attr);
}

struct counter sample_counter(const struct attr *attr, const struct sample *sample, size_t index)
{
    size_t first = index * counter_words(attr);
    size_t id = first + 1 + (attr->read_format & READ_GROUP ? 0 : time_words(attr));
    return (struct counter){word_at(sample->counters, first),
                            attr->read_format & READ_ID ? word_at(sample->counters, id) : 0};
}

/* Counts along `order` to find each field's word. The first id is used where there are two. */
static struct record_layout layout_of(uint64_t fields, const uint32_t *order, size_t count)
{
    struct record_layout layout = {0};
    uint8_t position = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(fields & order[i]))
            continue;
        position++;
        if (order[i] & (SAMPLE_IDENTIFIER | SAMPLE_ID) && !layout.id)
            layout.id = position;
        else if (order[i] == SAMPLE_TIME)
            layout.time = position;
        else if (order[i] == SAMPLE_TID)
            layout.tid = position;
    }
    return layout;
}

struct record_layout sample_layout(const struct attr *attr)
{
    static const uint32_t order[] = {SAMPLE_IDENTIFIER, SAMPLE_IP,   SAMPLE_TID,
                                     SAMPLE_TIME,       SAMPLE_ADDR, SAMPLE_ID};
    return layout_of(attr->sample_type, order, LENGTH(order));
}

struct record_layout trailer_layout(const struct attr *attr)
{
    static const uint32_t from_end[] = {SAMPLE_IDENTIFIER, SAMPLE_CPU,  SAMPLE_STREAM_ID,
                                        SAMPLE_ID,         SAMPLE_TIME, SAMPLE_TID};
    uint64_t fields = attr->sample_id_all ? attr->sample_type : 0;
    struct record_layout layout = layout_of(fields, from_end, LENGTH(from_end));
    layout.cpu = !(fields & SAMPLE_CPU) ? 0 : fields & SAMPLE_IDENTIFIER ? 2 : 1;
    return layout;
}

bool decode_switch(const struct record *record, struct record_layout trailer, struct switch_record *change)
{
    struct cursor thread = record_word(record, trailer.tid);
    struct cursor cpu = record_word(record, trailer.cpu);
    struct cursor other = record->body;
    *change = (struct switch_record){.is_out = record->misc & MISC_SWITCH_OUT,
                                     .preempted = record->misc & MISC_SWITCH_PREEMPTED,
                                     .has_tid = trailer.tid,
                                     .has_cpu = trailer.cpu,
                                     .has_other = record->type == RECORD_SWITCH_CPU_WIDE};
    change->pid = (int32_t)cursor_u32(&thread);
    change->tid = (int32_t)cursor_u32(&thread);
    change->cpu = cursor_u32(&cpu);
    change->other_pid = (int32_t)cursor_u32(&other);
    change->other_tid = (int32_t)cursor_u32(&other);
    return !(change->has_tid && thread.overrun) && !(change->has_cpu && cpu.overrun) &&
           !(change->has_other && other.overrun);
}

const char *cpu_mode_name(enum cpu_mode mode)
{
    static const char *const names[] = {NULL, "kernel", "user", "hypervisor", "guest_kernel", "guest_user"};
    return mode < LENGTH(names) ? names[mode] : NULL;
}
