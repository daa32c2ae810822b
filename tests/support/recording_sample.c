/* Sample records, field by field in the kernel's order. */
#include "support/recording_parts.h"

/* What fields that perfdb steps over hold, so that a slip shows. */
#define FILLER UINT64_C(0x5a5a5a5a5a5a5a5a)

static void put_if(struct packet *out, uint64_t wanted, uint64_t value)
{
    if (wanted)
        put_u64(out, value);
}

static void put_fixed_fields(struct gen *g, const struct gen_event *event, const struct gen_sample *s)
{
    struct packet *out = &g->record;
    uint64_t id = gen_event_id(s->event, s->stream);
    put_if(out, event->fields & SAMPLE_IDENTIFIER, id);
    put_if(out, event->fields & SAMPLE_IP, s->ip);
    if (event->fields & SAMPLE_TID) {
        put_u32(out, (uint32_t)s->pid);
        put_u32(out, (uint32_t)(s->tid ?: s->pid));
    }
    put_if(out, event->fields & SAMPLE_TIME, gen_time(g, s->time));
    put_if(out, event->fields & SAMPLE_ADDR, s->addr);
    put_if(out, event->fields & SAMPLE_ID, id);
    put_if(out, event->fields & SAMPLE_STREAM_ID, id);
    if (event->fields & SAMPLE_CPU) {
        put_u32(out, s->cpu);
        put_u32(out, 0);
    }
    put_if(out, event->fields & SAMPLE_PERIOD, s->period ?: event->period);
}

static void put_counters(struct packet *out, uint64_t format, const struct gen_sample *s)
{
    bool group = format & READ_GROUP;
    gen_require(s->counters.count, "the sample lacks its counters");
    put_u64(out, group ? s->counters.count : s->counters.items[0]);
    put_if(out, format & READ_TIME_ENABLED, FILLER);
    put_if(out, format & READ_TIME_RUNNING, FILLER);
    for (uint32_t i = 0; i < (group ? s->counters.count : 1); i++) {
        put_if(out, group, s->counters.items[i]);
        put_if(out, format & READ_ID, gen_event_id(s->event + i, s->stream));
        put_if(out, format & READ_LOST, 0);
    }
}

static uint64_t branch_flags(const struct packet *out, const struct gen_branch *b)
{
    return bit_field_of(out, b->mispredicted, 0, 1) | bit_field_of(out, b->predicted, 1, 1) |
           bit_field_of(out, b->in_transaction, 2, 1) | bit_field_of(out, b->aborted, 3, 1) |
           bit_field_of(out, b->cycles, 4, 16) | bit_field_of(out, b->type, 20, 4) |
           bit_field_of(out, b->speculation, 24, 2) | bit_field_of(out, b->new_type, 26, 4) |
           bit_field_of(out, b->privilege, 30, 3);
}

static void put_branches(struct packet *out, uint64_t type, const struct gen_sample *s)
{
    const struct gen_branch *entries = s->branches.items;
    put_u64(out, s->branches.count);
    put_if(out, type & BRANCH_HW_INDEX, s->hw_index);
    for (size_t i = 0; i < s->branches.count; i++)
        put_list(out, LIST(entries[i].from, entries[i].to, branch_flags(out, &entries[i])));
    for (size_t i = 0; i < s->branches.count; i++)
        put_if(out, type & BRANCH_COUNTERS, entries[i].counters);
}

/* Branch counters belong to a group: if one member asks for them, the kernel writes them for all. */
static uint64_t branch_type_of(const struct gen *g, uint32_t event)
{
    const struct gen_event *events = g->events.items;
    uint64_t type = events[event].branch_type;
    for (uint32_t leader = 0; type && leader <= event; leader++) {
        size_t end = MIN(leader + events[leader].group_size, g->events.count);
        for (size_t member = leader; event < end && member < end; member++)
            type |= events[member].branch_type & BRANCH_COUNTERS;
    }
    return type;
}

static void put_stack(struct packet *out, const struct gen_event *event, const struct gen_sample *s)
{
    size_t size = s->stack ? event->stack_size : 0;
    size_t used = MIN(s->stack_used, size);
    put_u64(out, size);
    if (!size)
        return;
    text_add_bytes(&out->bytes, s->stack, used);
    put_zeros(out, size - used);
    put_u64(out, used);
}

static void put_arrays(struct gen *g, const struct gen_event *event, const struct gen_sample *s)
{
    struct packet *out = &g->record;
    if (event->fields & SAMPLE_READ)
        put_counters(out, event->read_format, s);
    if (event->fields & SAMPLE_CALLCHAIN) {
        put_u64(out, s->chain.count);
        put_list(out, s->chain);
    }
    if (event->fields & SAMPLE_RAW) {
        put_u32(out, 4 + 8 * s->raw.count);
        put_u32(out, s->raw.head);
        put_list(out, (struct gen_list){s->raw.words, s->raw.count});
    }
    if (event->fields & SAMPLE_BRANCH_STACK)
        put_branches(out, branch_type_of(g, s->event), s);
    if (event->fields & SAMPLE_REGS_USER) {
        put_u64(out, s->registers.count ? s->registers_abi ?: 2 : 0);
        put_list(out, s->registers);
    }
    if (event->fields & SAMPLE_STACK_USER)
        put_stack(out, event, s);
}

static void put_last_fields(struct packet *out, const struct gen_event *event, const struct gen_sample *s)
{
    uint64_t fields = event->fields;
    put_if(out, fields & SAMPLE_WEIGHT, s->latency);
    put_if(out, fields & SAMPLE_WEIGHT_STRUCT,
           (uint32_t)s->latency | (uint64_t)s->instr_latency << 32 | (uint64_t)s->retire_latency << 48);
    put_if(out, fields & SAMPLE_DATA_SRC, s->data_src);
    put_if(out, fields & SAMPLE_TRANSACTION, FILLER);
    put_if(out, fields & SAMPLE_REGS_INTR, 2);
    for (uint64_t mask = event->interrupt_registers; mask; mask &= mask - 1)
        put_if(out, fields & SAMPLE_REGS_INTR, FILLER);
    put_if(out, fields & SAMPLE_PHYS_ADDR, s->phys_addr);
    put_if(out, fields & SAMPLE_CGROUP, FILLER);
    put_if(out, fields & SAMPLE_DATA_PAGE_SIZE, s->page_size);
    put_if(out, fields & SAMPLE_CODE_PAGE_SIZE, 1 << 16);
    if (fields & SAMPLE_AUX)
        put_list(out, LIST(16, FILLER, FILLER));
    put_list(out, s->extra);
}

void gen_sample_with(struct gen *g, const struct gen_sample *sample)
{
    struct packet *out = gen_begin_record(g);
    gen_require(sample->event < g->events.count, "the sample's event does not exist");
    const struct gen_event *event = &g->events.items[sample->event];
    unsigned mode = sample->mode ?: sample->ip >> 63 ? MODE_KERNEL : MODE_USER;
    put_fixed_fields(g, event, sample);
    put_arrays(g, event, sample);
    put_last_fields(out, event, sample);
    gen_end_record(g, RECORD_SAMPLE, mode | (sample->exact ? MISC_EXACT_IP : 0U));
}
