/* Every record but samples. */
#include "support/recording_parts.h"

/* Whose a record is: what its trailing sample id tells. */
struct owner {
    uint32_t event;
    uint64_t time;
    int32_t pid, tid;
};

uint64_t gen_time(struct gen *g, uint64_t time)
{
    time = time == TIME_ZERO ? 0 : time ?: g->latest_time + 1000;
    g->latest_time = MAX(g->latest_time, time);
    return time;
}

static void put_thread(struct packet *out, int32_t pid, int32_t tid)
{
    put_u32(out, (uint32_t)pid);
    put_u32(out, (uint32_t)(tid ?: pid));
}

static void end_with_sample_id(struct gen *g, uint32_t type, unsigned misc, struct owner owner)
{
    const struct gen_event *event = &g->events.items[owner.event];
    uint64_t fields = event->no_sample_id ? 0 : event->fields;
    uint64_t time = gen_time(g, owner.time);
    uint64_t id = gen_event_id(owner.event, 0);
    if (fields & SAMPLE_TID)
        put_thread(&g->record, owner.pid, owner.tid);
    if (fields & SAMPLE_TIME)
        put_u64(&g->record, time);
    if (fields & SAMPLE_ID)
        put_u64(&g->record, id);
    if (fields & SAMPLE_STREAM_ID)
        put_u64(&g->record, id);
    if (fields & SAMPLE_CPU)
        put_u64(&g->record, 0);
    if (fields & SAMPLE_IDENTIFIER)
        put_u64(&g->record, id);
    gen_end_record(g, type, misc);
}

static void put_file_identity(struct packet *out, const struct gen_mmap *mmap)
{
    if (mmap->build_id) {
        put_number(out, MIN(strlen(mmap->build_id) / 2, 20), 1);
        put_zeros(out, 3);
        put_build_id(out, mmap->build_id);
    } else {
        put_u32(out, mmap->major);
        put_u32(out, mmap->minor);
        put_list(out, LIST(mmap->inode, mmap->inode_generation));
    }
    put_u32(out, mmap->data ? 3 : mmap->writable ? 7 : 5); /* a bit each to read, write and execute */
    put_u32(out, mmap->shared ? 1 : 2);                    /* MAP_SHARED or MAP_PRIVATE */
}

void gen_mmap_with(struct gen *g, const struct gen_mmap *mmap)
{
    struct packet *out = gen_begin_record(g);
    unsigned misc = (mmap->pid == -1 ? MODE_KERNEL : MODE_USER) | (mmap->data ? MISC_MMAP_DATA : 0U) |
                    (mmap->build_id ? MISC_MMAP_BUILD_ID : 0U);
    put_thread(out, mmap->pid, mmap->tid);
    put_list(out, LIST(mmap->start, mmap->length, mmap->offset));
    if (!mmap->version_1)
        put_file_identity(out, mmap);
    put_padded_text(out, mmap->path);
    end_with_sample_id(g, mmap->version_1 ? RECORD_MMAP : RECORD_MMAP2, misc,
                       (struct owner){0, mmap->time, mmap->pid, mmap->tid});
}

void gen_kernel(struct gen *g, uint64_t text)
{
    gen_mmap(g, .time = TIME_ZERO, .pid = -1, .start = text, .length = 16 << 20, .offset = text,
             .path = "[kernel.kallsyms]_text", .version_1 = true);
}

void gen_comm_with(struct gen *g, const struct gen_comm *comm)
{
    struct packet *out = gen_begin_record(g);
    put_thread(out, comm->pid, comm->tid);
    put_padded_text(out, comm->name);
    end_with_sample_id(g, RECORD_COMM, comm->exec ? MISC_COMM_EXEC : 0,
                       (struct owner){0, comm->time, comm->pid, comm->tid});
}

void gen_task_with(struct gen *g, uint32_t type, const struct gen_task *task)
{
    struct packet *out = gen_begin_record(g);
    int32_t parent = task->parent ?: task->pid;
    uint64_t time = gen_time(g, task->time);
    put_thread(out, task->pid, parent);
    put_thread(out, task->tid ?: task->pid, task->parent_tid ?: parent);
    put_u64(out, time);
    end_with_sample_id(g, type, task->synthesized ? MISC_FORK_SYNTHESIZED : 0,
                       (struct owner){0, time ?: TIME_ZERO, task->pid, task->tid});
}

void gen_ksymbol_with(struct gen *g, const struct gen_ksymbol *ksymbol)
{
    struct packet *out = gen_begin_record(g);
    put_u64(out, ksymbol->start);
    put_u32(out, ksymbol->length);
    put_number(out, 1, 2); /* BPF */
    put_number(out, ksymbol->removed, 2);
    put_padded_text(out, ksymbol->name);
    end_with_sample_id(g, RECORD_KSYMBOL, 0, (struct owner){.time = ksymbol->time});
}

void gen_record_with(struct gen *g, const struct gen_record *record)
{
    struct packet *out = gen_begin_record(g);
    put_list(out, record->words);
    if (record->size)
        text_add_bytes(&out->bytes, record->bytes, record->size);
    if (record->type < RECORD_FIRST_OF_PERF && record->type != RECORD_SAMPLE)
        end_with_sample_id(g, record->type, record->misc,
                           (struct owner){record->event, record->time, record->pid, record->tid});
    else
        gen_end_record(g, record->type, record->misc);
}

void gen_lost(struct gen *g, uint32_t event, uint64_t count)
{
    gen_record(g, .type = RECORD_LOST, .event = event, .words = LIST(gen_event_id(event, 0), count));
}

void gen_lost_samples(struct gen *g, uint32_t event, uint64_t count)
{
    gen_record(g, .type = RECORD_LOST_SAMPLES, .event = event, .words = LIST(count));
}

void gen_throttle(struct gen *g, uint32_t event)
{
    uint64_t id = gen_event_id(event, 0);
    gen_record(g, .type = RECORD_THROTTLE, .event = event, .words = LIST(g->latest_time, id, id));
}

void gen_deferred(struct gen *g, int32_t pid, int32_t tid, uint64_t cookie, struct gen_list chain)
{
    struct packet *out = gen_begin_record(g);
    put_list(out, LIST(cookie, chain.count));
    put_list(out, chain);
    end_with_sample_id(g, RECORD_CALLCHAIN_DEFERRED, MODE_USER, (struct owner){.pid = pid, .tid = tid});
}

void gen_round(struct gen *g)
{
    gen_record(g, .type = RECORD_FINISHED_ROUND);
}

void gen_payload(struct gen *g, uint32_t type, uint32_t size)
{
    struct packet *out = gen_begin_record(g);
    put_number(out, size, type == RECORD_AUXTRACE ? 8 : 4);
    put_zeros(out, type == RECORD_AUXTRACE ? 32 : 4);
    gen_end_record(g, type, 0);
    AUTO_FREE char *payload = xmalloc(size);
    memset(payload, RECORD_SAMPLE, size);
    gen_bytes(g, payload, size);
}
