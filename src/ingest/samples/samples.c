#include "ingest/samples/samples.h"

#include "decode/branch.h"

#define NO_CPU UINT32_MAX

/* Those that may hold something that no view has. */
enum {
    UNSTORED_FIELDS = SAMPLE_RAW | SAMPLE_REGS_USER | SAMPLE_STACK_USER | SAMPLE_REGS_INTR | SAMPLE_AUX |
                      SAMPLE_TRANSACTION | SAMPLE_CODE_PAGE_SIZE
};

struct context {
    uint32_t task, event, cpu, cgroup;
    uint8_t mode, exact_ip, has_tid, unused[5];
};

/* A decoded sample with all that its rows need. */
struct ready {
    const struct sample *sample;
    struct event *sampler;
    const struct task *task;
    struct sample_stack stack;
    const struct block_use_row *block;
};

static void write_context(struct samples *samples, uint32_t id, const struct context *context,
                          const struct task *task)
{
    bool has_cpu = context->cpu != NO_CPU;
    int64_t node = has_cpu ? features_node_of_cpu(&samples->header->features, context->cpu) : -1;
    store_row(samples->writer, TABLE_CONTEXTS, id,
              &(struct context_row){.event = context->event,
                                    .process = context->has_tid ? task->process->space.process_id : 0,
                                    .pid = known_if(context->has_tid, (uint64_t)task->process->pid),
                                    .tid = known_if(context->has_tid, (uint64_t)task->tid),
                                    .cpu = known_if(has_cpu, context->cpu),
                                    .cpu_node = known_unless_negative(node),
                                    .comm = string_pool_text(&samples->tasks->names, task->comm),
                                    .mode = cpu_mode_name(context->mode),
                                    .cgroup = string_pool_text(&samples->tasks->names, context->cgroup),
                                    .exact_ip = context->exact_ip});
}

static inline uint32_t context_of(struct samples *samples, const struct ready *ready,
                                  const struct event *event)
{
    const struct sample *sample = ready->sample;
    struct context context = {ready->task->id,
                              event->id,
                              sample->fields & SAMPLE_CPU ? sample->cpu : NO_CPU,
                              sample->fields & SAMPLE_CGROUP ? tasks_cgroup(samples->tasks, sample->cgroup)
                                                             : 0,
                              (uint8_t)sample->mode,
                              sample->exact_ip,
                              (sample->fields & SAMPLE_TID) != 0,
                              {0}};
    if (sample->fields & SAMPLE_CGROUP)
        diagnose(samples->diagnostics, DIAGNOSTIC_CGROUP_UNKNOWN, !context.cgroup);
    bool added;
    uint32_t id = intern(&samples->contexts, struct context, &context, &added);
    if (added)
        write_context(samples, id, &context, ready->task);
    return id;
}

static inline void count_row(struct samples *samples, const struct ready *ready, const struct member *member)
{
    const struct sample *sample = ready->sample;
    member->event->samples++;
    if (member->has_period &&
        __builtin_add_overflow(member->event->period_sum, member->period, &member->event->period_sum))
        member->event->period_sum = UINT64_MAX;
    if (ready->stack.leaf.binary)
        binary_at(samples->tasks->spaces->binaries, ready->stack.leaf.binary)->samples++;
    else
        diagnose(samples->diagnostics, DIAGNOSTIC_UNMAPPED_IP, 1);
    const struct space *space = &ready->task->process->space;
    if (space->has_generated_code)
        diagnose(samples->diagnostics, DIAGNOSTIC_TEXT_DEDUCED,
                 is_deduced(samples->tasks->spaces, space, sample->ip));
    diagnose(samples->diagnostics, DIAGNOSTIC_STACK_TRUNCATED, ready->stack.truncated);
    diagnose(samples->diagnostics, DIAGNOSTIC_PERIOD_UNKNOWN, !member->has_period);
    if (sample->fields & SAMPLE_TIME) {
        samples->first_time = samples->has_times ? MIN(samples->first_time, sample->time) : sample->time;
        samples->last_time = MAX(samples->last_time, sample->time);
        samples->has_times = true;
    }
}

/* What only the kernel's own events have. */
static void add_wait_and_fields(struct samples *samples, const struct ready *ready,
                                const struct member *member, uint32_t id)
{
    struct event *event = ready->sampler;
    if (event->attr.type == TYPE_TRACEPOINT && ready->sample->fields & SAMPLE_RAW)
        tracepoints_add(&samples->tracepoints, event, id, ready->sample->raw);
    struct traced_switch change;
    if (event->is_off_cpu && member->has_period)
        waits_add_timed(&samples->waits, event, id, member->period);
    else if (!fires_at_switch(&samples->tracepoints, event))
        return;
    else if (ready->sample->fields & SAMPLE_TIME && waits_come_from(&samples->waits, event) &&
             read_traced_switch(&samples->tracepoints, event, ready->sample->raw, &change))
        waits_add_traced(&samples->waits, event, id, ready->sample->time, change);
    else
        waits_add_sample(&samples->waits, event, id, ready->sample);
}

static inline void write_row(struct samples *samples, const struct ready *ready, const struct member *member)
{
    const struct sample *sample = ready->sample;
    const struct space *space = &ready->task->process->space;
    uint32_t id = ++samples->count;
    struct sample_row row = {.context = context_of(samples, ready, member->event),
                             .code = ready->stack.leaf.code,
                             .stack = ready->stack.stack_id,
                             .time = known_if(sample->fields & SAMPLE_TIME, sample->time),
                             .period = known_if(member->has_period, member->period),
                             .interrupt = ready->stack.interrupt,
                             .ibs_valid = UNKNOWN,
                             .ibs_ctl = UNKNOWN,
                             .ibs_data = UNKNOWN,
                             .ibs_data2 = UNKNOWN,
                             .ibs_data3 = UNKNOWN};
    count_row(samples, ready, member);
    /* The other members of a group only counted; the access and the branches happened once. */
    if (member->event == ready->sampler) {
        accesses_add(&samples->accesses, &row, id, ready->sampler, sample, space);
        if (!row.access)
            infer_access(&samples->inference, &row, ready->sampler, sample, space, ready->stack.leaf);
        if (ready->block->allocation && row.access)
            store_row(samples->writer, TABLE_BLOCK_USES, id, ready->block);
        if (branch_count(sample) && !event_has_lbr_stack(ready->sampler))
            branches_add(&samples->branches, id, ready->sampler, sample, space);
        if (ready->sampler->attr.type == TYPE_SOFTWARE || ready->sampler->attr.type == TYPE_TRACEPOINT)
            add_wait_and_fields(samples, ready, member, id);
    }
    store_row(samples->writer, TABLE_SAMPLES, id, &row);
}

static inline void store(struct samples *samples, const struct ready *ready,
                         const struct member_list *members)
{
    vec_each (member, members)
        write_row(samples, ready, member);
}

void samples_flush(struct samples *samples)
{
    struct sample_queue *queue = &samples->queue;
    if (!queue->count)
        return;
    stacks_add(&samples->stacks, queue->stacks, queue->count);
    for (size_t i = 0; i < queue->count; i++) {
        const struct queued_sample *queued = &queue->samples[i];
        store(samples,
              &(struct ready){&queued->sample, queued->event, queued->task, queue->stacks[i].stack,
                              &queued->block},
              &queued->members);
    }
    queue->count = queue->used_bytes = 0;
}

static void release(struct samples *samples, struct held_sample *held, const struct words *user_chain)
{
    struct sample sample;
    decode_sample(&held->event->attr, &held->record, &sample);
    diagnose(samples->diagnostics, DIAGNOSTIC_DEFERRED_MISSING, !user_chain);
    struct stack_request request = {.source = {held->event, &sample, &held->task->process->space,
                                               user_chain ? *user_chain : (struct words){0}, !user_chain}};
    samples_flush(samples);
    stacks_add(&samples->stacks, &request, 1);
    store(samples, &(struct ready){&sample, held->event, held->task, request.stack, &held->block},
          &held->members);
    vec_free(&request.frames);
    free(held);
}

static void give_up_waiting(struct samples *samples, bool draining)
{
    for (struct held_sample *held; (held = deferred_give_up(&samples->deferred, draining));)
        release(samples, held, NULL);
}

static void count_unstored_fields(struct diagnostics *diagnostics, const struct event *event,
                                  const struct sample *sample)
{
    enum mechanism mechanism = event->kind.mechanism;
    bool is_decoded = mechanism == MECHANISM_IBS_OP || mechanism == MECHANISM_IBS_FETCH ||
                      mechanism == MECHANISM_TRACEPOINT;
    bool is_unwound = event_has_dwarf_stack(event) && !event_has_lbr_stack(event);
    /* An event without a payload of its own has four bytes of padding. */
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_PAYLOADS,
             !is_decoded && cursor_left(&sample->raw) > sizeof(uint32_t));
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_REGISTERS,
             (uint64_t)(sample->registers.count && !is_unwound) + (sample->interrupt_registers.count != 0));
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_STACK_COPIES, cursor_left(&sample->stack) && !is_unwound);
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_AUX, cursor_left(&sample->aux) != 0);
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_TRANSACTIONS, (sample->fields & SAMPLE_TRANSACTION) != 0);
    diagnose(diagnostics, DIAGNOSTIC_SKIPPED_CODE_PAGE_SIZES, (sample->fields & SAMPLE_CODE_PAGE_SIZE) != 0);
}

/* Fails if the record makes no row. */
static inline bool decode(struct samples *samples, struct event *event, const struct record *record,
                          struct queued_sample *next)
{
    struct sample *sample = &next->sample;
    if (!decode_sample(&event->attr, record, sample)) {
        diagnose_with(samples->diagnostics, DIAGNOSTIC_MALFORMED_RECORD, "first: a sample");
        return false;
    }
    diagnose(samples->diagnostics, DIAGNOSTIC_SHORT_SAMPLE, sample->cut_short);
    diagnose(samples->diagnostics, DIAGNOSTIC_UNKNOWN_SAMPLE_FIELD, event->has_unknown_fields);
    if (!event->classified)
        event_classify(event, &samples->header->features);
    if (event->is_off_cpu)
        unpack_off_cpu_sample(sample);
    if (sample->fields & UNSTORED_FIELDS)
        count_unstored_fields(samples->diagnostics, event, sample);
    if (!(sample->fields & SAMPLE_TID))
        sample->pid = sample->tid = -1;
    next->event = event;
    list_members(&next->members, &samples->counter_totals, &samples->header->events, event, sample,
                 samples->diagnostics);
    diagnose(samples->diagnostics, DIAGNOSTIC_SKIPPED_IDLE_SAMPLES, !next->members.count);
    return next->members.count;
}

/* A log may tell of changes to the mappings, which the samples that wait in the queue must not see. */
static void follow_mappings(struct samples *samples, const struct timed_record *record)
{
    struct cursor ids = record_word(&record->record, record->event->sample_layout.tid);
    int32_t pid = (int32_t)cursor_u32(&ids);
    const struct process *process = ids.overrun ? NULL : tasks_known_process(samples->tasks, pid);
    if (process && heaps_advance(&samples->heaps, process, record->time)) {
        samples_flush(samples);
        heaps_change_mappings(&samples->heaps, process);
    }
}

static struct block_use_row find_block(struct samples *samples, const struct queued_sample *queued,
                                       uint64_t time)
{
    uint64_t address = data_address_of(&samples->accesses, queued->event, &queued->sample)
                           ?: inferred_address_of(&samples->inference, queued->event, &queued->sample,
                                                  &queued->task->process->space);
    return address ? heaps_find(&samples->heaps, queued->task->process, address, time)
                   : (struct block_use_row){0};
}

void samples_add(struct samples *samples, const struct timed_record *record)
{
    if (samples->heaps.of_process.count)
        follow_mappings(samples, record);
    struct record copy = sample_queue_copy(&samples->queue, record->record);
    struct queued_sample *next = sample_queue_next(&samples->queue);
    if (!decode(samples, record->event, &copy, next))
        return;
    next->task = tasks_find(samples->tasks, next->sample.pid, next->sample.tid, record->time);
    /* The block is looked up now, while the logs stand at this sample's time. */
    next->block =
        samples->heaps.of_process.count ? find_block(samples, next, record->time) : (struct block_use_row){0};
    uint64_t cookie;
    if (chain_is_deferred(next->sample.chain, &cookie)) {
        deferred_hold(&samples->deferred, cookie,
                      &(struct held_sample){.event = next->event,
                                            .task = next->task,
                                            .record = copy,
                                            .block = next->block,
                                            .members = next->members});
        give_up_waiting(samples, false);
        return;
    }
    sample_queue_push(&samples->queue, &copy);
    if (sample_queue_is_full(&samples->queue))
        samples_flush(samples);
}

bool samples_add_deferred_chain(struct samples *samples, const struct timed_record *record)
{
    struct deferred_record deferred;
    if (!decode_deferred(record->record, &deferred))
        return false;
    struct cursor ids = record_word(&record->record, record->event ? record->event->trailer_layout.tid : 0);
    cursor_u32(&ids);
    int32_t tid = (int32_t)cursor_u32(&ids);
    for (struct held_sample *held;
         (held = deferred_take(&samples->deferred, ids.overrun ? -1 : tid, deferred.cookie));)
        release(samples, held, &deferred.chain);
    return true;
}

void samples_finish(struct samples *samples)
{
    samples_flush(samples);
    give_up_waiting(samples, true);
    heaps_finish(&samples->heaps);
    waits_finish(&samples->waits);
    branches_write_edges(&samples->branches);
}

void samples_free(struct samples *samples)
{
    heaps_free(&samples->heaps);
    tracepoints_free(&samples->tracepoints);
    waits_free(&samples->waits);
    stacks_free(&samples->stacks);
    branches_free(&samples->branches);
    accesses_free(&samples->accesses);
    inference_free(&samples->inference);
    deferred_free(&samples->deferred);
    interner_free(&samples->contexts);
    interner_free(&samples->counter_totals);
    for (size_t i = 0; i < QUEUE_SAMPLES; i++) {
        vec_free(&samples->queue.samples[i].members);
        vec_free(&samples->queue.stacks[i].frames);
    }
}
