#include "ingest/pipeline.h"

#include <inttypes.h>

#include "ingest/processes/jitdumps.h"
#include "ingest/samples/samples.h"
#include "ingest/summaries.h"
#include "symbols/side_files.h"

enum { RECORDS_BETWEEN_CHECKS = 4096, RECORDS_BETWEEN_WRITEBACKS = 16 * RECORDS_BETWEEN_CHECKS };

struct pipeline {
    struct binaries binaries;
    struct spaces spaces;
    struct tasks tasks;
    struct locations locations;
    struct jitdumps jitdumps;
    struct samples samples;
    uint32_t offered_binaries;
};

static struct pipeline *pipeline_create(const struct pipeline_setup *setup)
{
    struct pipeline *p = xcalloc(1, sizeof *p);
    struct header *header = &setup->reader->header;
    struct diagnostics *diagnostics = setup->reader->diagnostics;
    p->binaries.features = &header->features;
    p->spaces = (struct spaces){.writer = setup->writer, .binaries = &p->binaries};
    p->tasks.spaces = &p->spaces;
    p->locations.spaces = &p->spaces;
    p->locations.placement = (struct placement){
        .spaces = &p->spaces, .options = setup->symbols, .recording_path = setup->reader->real_path};
    p->jitdumps = (struct jitdumps){.placement = &p->locations.placement, .diagnostics = diagnostics};
    p->samples = (struct samples){
        .header = header,
        .tasks = &p->tasks,
        .writer = setup->writer,
        .diagnostics = diagnostics,
        .stacks = {.locations = &p->locations,
                   .diagnostics = diagnostics,
                   .tree.writer = setup->writer,
                   .dwarf = {.locations = &p->locations, .reader = setup->reader, .options = setup->symbols},
                   .stitch_lbr = setup->stitch_lbr},
        .tracepoints = {.features = &header->features, .writer = setup->writer, .diagnostics = diagnostics},
        .waits = {.header = header, .writer = setup->writer, .diagnostics = diagnostics},
        .branches = {.locations = &p->locations, .diagnostics = diagnostics},
        .accesses = {.areas.spaces = &p->spaces, .features = &header->features, .diagnostics = diagnostics},
        .inference = {&p->locations, &p->samples.accesses, setup->reader, .options = setup->symbols},
    };
    p->samples.heaps = (struct heaps){&p->samples.stacks, setup->writer, setup->symbols, setup->allocations,
                                      .allocation_count = 0};
    return p;
}

static void pipeline_destroy(struct pipeline **pipeline)
{
    struct pipeline *p = *pipeline;
    samples_free(&p->samples);
    jitdumps_free(&p->jitdumps);
    locations_free(&p->locations);
    tasks_free(&p->tasks);
    space_release(&p->spaces.kernel);
    binaries_free(&p->binaries);
    free(p);
}

/* `perfdb track` times its blocks by CLOCK_MONOTONIC, and a runtime the functions in its jitdump file. */
static bool is_on_monotonic_clock(const struct events *events)
{
    vec_each (event, &events->list)
        if (!(*event)->attr.has_monotonic_clock || !((*event)->attr.sample_type & SAMPLE_TIME))
            return false;
    return true;
}

static void map_in_process(struct pipeline *p, const struct mmap_record *mmap, uint64_t time)
{
    struct process *process = tasks_process(&p->tasks, mmap->pid);
    if (heaps_advance(&p->samples.heaps, process, time))
        heaps_change_mappings(&p->samples.heaps, process);
    if (announces_log(mmap)) { /* it is mapped only to be seen here, and is no binary */
        heaps_notice_log(&p->samples.heaps, process, mmap,
                         is_on_monotonic_clock(&p->samples.header->events) ? time : UNKNOWN);
        return;
    }
    spaces_map_user(&p->spaces, &process->space,
                    !time && process->earlier_parent ? &process->earlier_parent->space : NULL, mmap, time);
    if (announces_jitdump(mmap))
        jitdumps_notice(&p->jitdumps, process, mmap, is_on_monotonic_clock(&p->samples.header->events));
}

static bool apply_mmap(struct pipeline *p, const struct timed_record *record)
{
    struct mmap_record mmap;
    if (!decode_mmap(record->record, &mmap))
        return false;
    enum cpu_mode mode = record->record.misc & MISC_MODE_MASK;
    if (mode == MODE_KERNEL)
        spaces_map_kernel(&p->spaces, &mmap, record->time);
    else if (mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER)
        diagnose(p->samples.diagnostics, DIAGNOSTIC_SKIPPED_GUEST_MAPPINGS, 1);
    else
        map_in_process(p, &mmap, record->time);
    return true;
}

static bool apply_comm(struct pipeline *p, const struct timed_record *record)
{
    struct comm_record comm;
    if (!decode_comm(record->record, &comm))
        return false;
    const struct process *before = tasks_known_process(&p->tasks, comm.pid);
    if (before && comm.exec)
        heaps_end(&p->samples.heaps, before);
    tasks_apply_comm(&p->tasks, &comm, record->time);
    return true;
}

static bool apply_task(struct pipeline *p, const struct timed_record *record)
{
    struct task_record task;
    if (!decode_task(record->record, &task))
        return false;
    const struct process *before = tasks_known_process(&p->tasks, task.pid);
    const struct process *parent =
        record->record.type == RECORD_FORK ? tasks_known_process(&p->tasks, task.parent_pid) : NULL;
    if (parent && heaps_advance(&p->samples.heaps, parent, record->time))
        heaps_change_mappings(&p->samples.heaps, parent);
    if (record->record.type == RECORD_FORK)
        tasks_apply_fork(&p->tasks, &task, record->record.misc & MISC_FORK_SYNTHESIZED, record->time);
    else
        tasks_apply_exit(&p->tasks, &task, record->time);
    if (record->record.type == RECORD_EXIT)
        waits_end_thread(&p->samples.waits, task.tid);
    struct process *after = tasks_known_process(&p->tasks, task.pid);
    if (before && (before != after || before->end_time))
        heaps_end(&p->samples.heaps, before);
    if (after != before && after->parent_id) {
        heaps_fork(&p->samples.heaps, p->tasks.processes.items[after->parent_id - 1], after, record->time);
        placement_fork(&p->locations.placement, &after->space, after->pid);
    }
    return true;
}

static bool apply_ksymbol(struct pipeline *p, const struct timed_record *record)
{
    struct ksymbol_record ksymbol;
    if (!decode_ksymbol(record->record, &ksymbol))
        return false;
    spaces_apply_ksymbol(&p->spaces, &ksymbol, record->time);
    return true;
}

static bool apply_loss(struct pipeline *p, const struct timed_record *record)
{
    struct cursor body = record->record.body;
    bool of_records = record->record.type == RECORD_LOST;
    struct event *named = of_records ? events_by_stream(&p->samples.header->events, cursor_u64(&body)) : NULL;
    struct event *event = named ? named : record->event;
    uint64_t count = cursor_u64(&body);
    bool filtered = !of_records && record->record.misc & MISC_LOST_BY_FILTER;
    diagnose(p->samples.diagnostics,
             of_records ? DIAGNOSTIC_LOST_RECORDS
             : filtered ? DIAGNOSTIC_FILTERED_SAMPLES
                        : DIAGNOSTIC_LOST_SAMPLES,
             count);
    p->samples.waits.losses += of_records;
    if (event && !filtered)
        *(of_records ? &event->lost_records : &event->lost_samples) += count;
    return !body.overrun;
}

/* For the records that no view shows. */
static enum diagnostic counted_as(uint32_t type)
{
    static const enum diagnostic kinds[RECORD_LAST_OF_KERNEL + 1] = {
        [RECORD_THROTTLE] = DIAGNOSTIC_THROTTLED,
        [RECORD_READ] = DIAGNOSTIC_SKIPPED_COUNTS,
        [RECORD_AUX] = DIAGNOSTIC_SKIPPED_AUX,
        [RECORD_ITRACE_START] = DIAGNOSTIC_SKIPPED_AUX,
        [RECORD_AUX_OUTPUT_HW_ID] = DIAGNOSTIC_SKIPPED_AUX,
        [RECORD_NAMESPACES] = DIAGNOSTIC_SKIPPED_NAMESPACES,
        [RECORD_BPF_EVENT] = DIAGNOSTIC_SKIPPED_BPF,
        [RECORD_TEXT_POKE] = DIAGNOSTIC_SKIPPED_TEXT_POKES,
    };
    return type < LENGTH(kinds) && kinds[type] ? kinds[type] : DIAGNOSTIC_UNKNOWN_RECORD;
}

/* Fails if the record is malformed. */
static bool apply(struct pipeline *p, const struct timed_record *record)
{
    if (jitdumps_are_due(&p->jitdumps, record->time)) {
        samples_flush(&p->samples);
        jitdumps_play(&p->jitdumps, record->time);
    }
    if (record->record.type == RECORD_SAMPLE) {
        samples_add(&p->samples, record);
        return true;
    }
    samples_flush(&p->samples);
    switch (record->record.type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        return apply_mmap(p, record);
    case RECORD_COMM:
        return apply_comm(p, record);
    case RECORD_FORK:
    case RECORD_EXIT:
        return apply_task(p, record);
    case RECORD_KSYMBOL:
        return apply_ksymbol(p, record);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        return apply_loss(p, record);
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        return waits_add_switch(&p->samples.waits, record);
    case RECORD_CGROUP:
        return tasks_apply_cgroup(&p->tasks, record->record);
    case RECORD_CALLCHAIN_DEFERRED:
        return samples_add_deferred_chain(&p->samples, record);
    case RECORD_UNTHROTTLE: /* the end of what RECORD_THROTTLE began */
        return true;
    default:
        diagnose(p->samples.diagnostics, counted_as(record->record.type), 1);
        return true;
    }
}

static struct error *check_count(uint64_t count, unsigned limit, const char *what)
{
    return count <= limit ? NULL
                          : failure("it has more than %s %s, which is past perfdb's limit. Record in parts "
                                    "with `perf record --switch-output`",
                                    with_commas(limit).text, what);
}

static struct error *check_size(const struct pipeline *p, struct size_limits limits)
{
    TRY(check_count(p->samples.count, limits.samples ? limits.samples : LIMIT_SAMPLES, "samples"));
    TRY(check_count(p->samples.waits.switch_count, limits.samples ? limits.samples : LIMIT_SAMPLES,
                    "context switches"));
    return check_count(p->spaces.stamp_count, limits.mappings ? limits.mappings : LIMIT_MAPPINGS, "mappings");
}

static struct error *checkpoint(const struct pipeline *p, const struct pipeline_setup *setup)
{
    if (writer_failed(setup->writer))
        return writer_flush(setup->writer);
    TRY(check_size(p, setup->limits));
    struct input_facts facts = reader_facts(setup->reader);
    return monitor_progress(setup->monitor, "reading", facts.position, facts.size);
}

static struct error *apply_all(struct pipeline *p, const struct pipeline_setup *setup)
{
    struct timed_record record;
    for (uint64_t count = 1;; count++) {
        TRY(reader_next(setup->reader, &record));
        if (!record.record.type)
            return NULL;
        if (!apply(p, &record))
            diagnose_with(p->samples.diagnostics, DIAGNOSTIC_MALFORMED_RECORD, "first: type %" PRIu32,
                          record.record.type);
        while (p->offered_binaries < p->binaries.binaries.count) {
            uint32_t id = ++p->offered_binaries;
            preloader_offer(setup->preloader, id, &binary_at(&p->binaries, id)->identity);
        }
        if (count % RECORDS_BETWEEN_CHECKS == 0)
            TRY(checkpoint(p, setup));
        if (count % RECORDS_BETWEEN_WRITEBACKS == 0)
            transaction_start_writeback(setup->transaction);
    }
}

struct error *pipeline_run(const struct pipeline_setup *setup, struct sample_totals *totals)
{
    CLEANUP(pipeline_destroy) struct pipeline *p = pipeline_create(setup);
    struct samples *samples = &p->samples;
    TRY(apply_all(p, setup));
    samples_finish(samples);
    TRY(check_size(p, setup->limits));
    tasks_write(&p->tasks, setup->writer);
    binaries_write(&p->binaries, setup->writer);
    events_finish(&samples->header->events, &samples->header->features);
    write_events(&samples->header->events, setup->writer);
    *totals =
        (struct sample_totals){samples->count,      samples->has_times, samples->accesses.kinds.count > 0,
                               samples->first_time, samples->last_time, .has_inferred = false};
    vec_each (event, &samples->header->events.list)
        totals->has_inferred |= (*event)->inferred_samples != 0;
    return NULL;
}
