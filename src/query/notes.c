#include "query/notes.h"

#include "model/data.h"
#include "query/engine/scan.h"
#include "query/reports/info/field_coverage.h"
#include "query/stacks/forest.h"
#include "symbols/identity.h"

void list_events(const struct selection *selection, bool chosen, struct text *list)
{
    enum { MOST = 20 };
    CLEANUP(interner_free) struct interner listed = {0};
    vec_each (recording, &selection->recordings) {
        vec_each (event, &recording->events) {
            bool is_new = false;
            if (chosen ? event->chosen : !event->chosen && event->relevant && !event->row->auxiliary)
                intern(&listed, uint64_t, &(uint64_t){pooled_word(event->row->name)}, &is_new);
            if (is_new && listed.count <= MOST)
                text_add_item(list, ", ", event->row->name);
        }
    }
    if (listed.count > MOST)
        text_format(list, " and %s more", with_commas(listed.count - MOST).text);
}

static void describe_inference(const struct selection *selection)
{
    uint64_t samples = 0;
    uint64_t inferred = 0;
    uint64_t addresses = 0;
    chosen_each (event, selection) {
        samples += event->samples;
        inferred += event->inferred_samples;
        addresses += event->inferred_addresses;
    }
    monitor_tell(
        selection->question->monitor,
        NOTE("inferred", COUNTED("samples", samples), COUNTED("inferred", inferred),
             COUNTED("addresses", addresses)),
        "Accesses are inferred from samples of time, so they have no latency or level. %.1f%% of all samples "
        "are blamed on one, and %s.",
        100 * (double)inferred / (double)MAX(samples, 1),
        addresses ? inflected((int64_t)addresses, "# {has its|have their} address").text
                  : "none has its address, which takes the registers that `perfdb record` records");
}

void selection_describe(const struct selection *selection)
{
    AUTO_TEXT chosen = {0};
    AUTO_TEXT others = {0};
    list_events(selection, true, &chosen);
    if (!selection->question->event)
        list_events(selection, false, &others);
    const struct monitor *monitor = selection->question->monitor;
    if (selection->recordings.count == 1)
        monitor_tell(monitor,
                     NOTE("selection", COUNTED("recordings", 1),
                          NAMED("recording", selection->recordings.items[0].row->name),
                          NAMED("events", text_string(&chosen))),
                     "Recording %s; events: %s", selection->recordings.items[0].row->name,
                     text_string(&chosen));
    else
        monitor_tell(monitor,
                     NOTE("selection", COUNTED("recordings", selection->recordings.count),
                          NAMED("events", text_string(&chosen))),
                     "%zu recordings; events: %s", selection->recordings.count, text_string(&chosen));
    if (others.count)
        monitor_tell(monitor, NOTE("events_left_out", NAMED("events", text_string(&others))),
                     "Left out, as they count other units (see --event): %s", text_string(&others));
    bool shows_inferred = selection->is_inferred;
    chosen_each (event, selection)
        shows_inferred |= selection->subject == SUBJECT_ALL_EVENTS && event->inferred_samples &&
                          asks_about_memory(selection);
    if (shows_inferred)
        describe_inference(selection);
    vec_each (recording, &selection->recordings)
        if (!recording->row->complete)
            monitor_tell(monitor, WARNING("recording_incomplete", NAMED("recording", recording->row->name)),
                         "recording %s is cut short or damaged, so totals may be too low.",
                         recording->row->name);
}

struct sampling {
    uint64_t lowest_ldlat, ldlat, fetchlat, latency_samples;
    bool l3_miss_only, streaming_stores_only, ibs, hardware;
};

static struct sampling sampling_of(const struct selection *selection)
{
    struct sampling all = {0};
    chosen_each (event, selection) {
        if (event->latency_samples)
            all.lowest_ldlat = all.latency_samples ? MIN(all.lowest_ldlat, event->ldlat) : event->ldlat;
        all.ldlat = MAX(all.ldlat, event->ldlat);
        all.fetchlat = MAX(all.fetchlat, event->fetchlat);
        all.latency_samples += event->latency_samples;
        all.l3_miss_only |= event->l3_miss_only == 1;
        all.streaming_stores_only |= event->streaming_stores_only == 1;
        all.ibs |= strcmp(event->mechanism, "ibs_op") == 0;
        all.hardware |= !has_word("software tracepoint", event->mechanism);
    }
    return all;
}

bool has_latencies(const struct selection *selection)
{
    return sampling_of(selection).latency_samples;
}

bool comes_from_hardware(const struct selection *selection)
{
    return sampling_of(selection).hardware;
}

void describe_filtering(const struct selection *selection)
{
    struct sampling sampling = sampling_of(selection);
    const struct monitor *monitor = selection->question->monitor;
    if (sampling.latency_samples && sampling.lowest_ldlat < sampling.ldlat)
        monitor_tell(monitor,
                     WARNING("ldlat_differs", COUNTED("least", sampling.lowest_ldlat),
                             COUNTED("most", sampling.ldlat)),
                     "ldlat ranges from %lld to %lld cycles, so loads in between are under-counted or "
                     "missing in some events.",
                     (long long)sampling.lowest_ldlat, (long long)sampling.ldlat);
    else if (sampling.ldlat)
        monitor_tell(monitor, NOTE("only_slow_loads", COUNTED("cycles", sampling.ldlat)),
                     "Only slow loads count: those %s ldlat=%lld %s were never sampled.",
                     sampling.ibs ? "up to" : "under", (long long)sampling.ldlat,
                     sampling.ldlat == 1 ? "cycle" : "cycles");
    if (sampling.fetchlat)
        monitor_tell(monitor, NOTE("only_slow_fetches", COUNTED("cycles", sampling.fetchlat)),
                     "Only slow fetches count: those under fetchlat=%lld cycles were never sampled.",
                     (long long)sampling.fetchlat);
    if (sampling.streaming_stores_only)
        monitor_tell(monitor, NOTE("only_streaming_stores"),
                     "With strmst only streaming stores were sampled, so totals are biased.");
    if (sampling.l3_miss_only)
        monitor_tell(monitor, NOTE("only_l3_misses"),
                     "With l3missonly only L3 misses were sampled, so totals are biased.");
}

static void describe_cost(const struct selection *selection)
{
    if (!has_word("loads stores ops", selection->unit))
        monitor_tell(selection->question->monitor, NOTE("cost_unit", NAMED("unit", selection->unit)),
                     "The period counts %s, not loads or ops, so only the shares of cost mean something.",
                     selection->unit);
}

void describe_memory_bias(const struct selection *selection)
{
    struct sampling sampling = sampling_of(selection);
    const struct monitor *monitor = selection->question->monitor;
    describe_filtering(selection);
    if (selection->is_inferred)
        return;
    if (!sampling.latency_samples) {
        monitor_tell(monitor, NOTE("no_latencies"),
                     "No latencies were recorded, so rows are ranked by accesses.%s",
                     sampling.ibs        ? " Add -W or --raw-samples to `perf record`."
                     : sampling.hardware ? " `perf mem record` records them for loads."
                                         : "");
        return;
    }
    if (sampling.ibs)
        monitor_tell(monitor, NOTE("only_l1_misses_timed"),
                     "IBS times only the loads that miss L1, so do not compare latencies with PEBS's.");
    if (selection->weight != WEIGHT_LATENCY)
        describe_cost(selection);
}

static void describe_missing_waits(const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        error_free(dataset_load(recording->dataset, TABLE_BIT(TABLE_DIAGNOSTICS)));
        vec_each (diagnostic, &recording->dataset->tables.diagnostics)
            if (diagnostic->code && diagnostic->message && starts_with(diagnostic->code, "waits_"))
                monitor_tell(selection->question->monitor,
                             WARNING("waits_missing", NAMED("recording", recording->row->name),
                                     NAMED("diagnostic", diagnostic->code),
                                     COUNTED("count", diagnostic->count)),
                             "in %s, %s %s.", recording->row->name,
                             with_commas((int64_t)diagnostic->count).text, diagnostic->message);
    }
}

void describe_weight(const struct selection *selection)
{
    const struct weight_info *weight = weight_asked(selection->question);
    bool could_wait = !selection->question->weight && sampling_of(selection).latency_samples;
    monitor_tell(selection->question->monitor,
                 NOTE("weight", NAMED("weight", weight->name), NAMED("unit", selection->unit)),
                 "Weight: %s%s.%s", weight->meaning ?: selection->unit, weight->qualifier ?: "",
                 could_wait ? " For the time spent waiting for memory, add --weight cost." : "");
    if (selection->weighs_waits)
        describe_missing_waits(selection);
    if (selection->weight >= WEIGHT_LATENCY)
        describe_memory_bias(selection);
    else
        describe_filtering(selection);
}

struct ownership {
    const struct dataset *dataset;
    _Atomic uint64_t samples, unowned;
};

static struct error *begin_counting(void *context, const struct selected_recording *recording)
{
    ((struct ownership *)context)->dataset = recording->dataset;
    return find_leaves(recording->dataset);
}

static void count_unowned(void *context, const struct batch *batch, struct workspace *workspace)
{
    (void)workspace;
    struct ownership *ownership = context;
    uint64_t unowned = 0;
    batch_each (row, batch)
        unowned += !id_map_get(&ownership->dataset->has_own_frame, batch->fields[FIELD(stack)][row]);
    ownership->samples += batch->count;
    ownership->unowned += unowned;
}

struct error *note_unowned(const struct selection *selection)
{
    struct ownership ownership = {0};
    if (selection->subject == SUBJECT_BRANCHES)
        return NULL;
    TRY(scan_for(
        (struct consumer){selection, NEEDS(stack), 0, begin_counting, count_unowned, .context = &ownership}));
    bool has_stacks = false;
    chosen_each (event, selection)
        has_stacks |= event->call_graph != NULL;
    if (ownership.unowned)
        monitor_tell(selection->question->monitor,
                     NOTE("samples_unowned", COUNTED("unowned", ownership.unowned),
                          COUNTED("samples", ownership.samples)),
                     "%s of %s no frame of --own, and stay where they were taken.%s",
                     with_commas((int64_t)ownership.unowned).text,
                     inflected((int64_t)ownership.samples, "# {sample has|samples have}").text,
                     has_stacks ? "" : " Record with -g to reach the callers.");
    return NULL;
}

void note_dropped_ranges(const struct monitor *monitor, uint64_t count)
{
    if (count)
        monitor_tell(
            monitor, NOTE("ranges_left_out", COUNTED("ranges", count)), "%s",
            inflected((int64_t)count, "# range{|s} ran backwards or crossed binaries, and {is|are} left out.")
                .text);
}

/* No binary helps with code that a runtime generated. */
static struct error *is_mostly_generated(const struct selection *selection, bool *is_generated)
{
    uint64_t samples[2] = {0};
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_BINARIES)));
        vec_each (binary, &recording->dataset->tables.binaries)
            samples[binary->kind == BINARY_JIT || binary->kind == BINARY_JITDUMP] +=
                known_or(binary->samples, 0);
    }
    *is_generated = samples[true] > samples[false];
    return NULL;
}

/* Advice to track is no help to a user who did. */
static struct error *is_tracked(const struct selection *selection, bool *has_blocks)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ORIGINS)));
        *has_blocks |= recording->dataset->tables.origins.count > 1;
    }
    return NULL;
}

/* A field has more ways to be unknown than a missing binary. Sets `is_told` if the recording tells the cause.
 */
static struct error *note_missing_fields(const struct selection *selection, const struct column_info *key,
                                         bool *is_told)
{
    CLEANUP(field_coverage_free) struct field_coverage coverage = {0};
    if (selection->recordings.count != 1 ||
        !has_word("data_member data_field data_type type_offset type_source", key->name))
        return NULL;
    TRY(measure_field_coverage(selection->question, selection->recordings.items->dataset, &coverage));
    *is_told =
        coverage.named || (coverage.gaps.count && !same_text(coverage.gaps.items->problem, "no_debug_info"));
    if (*is_told)
        monitor_tell(selection->question->monitor, NOTE("key_unknown", NAMED("key", key->name)),
                     coverage.named
                         ? "No selected sample has a value for %s. --by field_problem tells why.%.0s"
                         : "No sample has a value for %s. For most, %s.",
                     key->name, coverage.named ? "" : explain_field_problem(coverage.gaps.items->problem));
    return NULL;
}

struct error *note_missing_key(const struct selection *selection, const struct column_info *key)
{
    bool is_told = false;
    TRY(note_missing_fields(selection, key, &is_told));
    if (is_told)
        return NULL;
    bool needs_binaries = key->advice && key->tables & (CODE_TABLES | TABLE_BIT(TABLE_VARIABLES));
    bool is_generated = false;
    TRY(needs_binaries ? is_mostly_generated(selection, &is_generated) : NULL);
    bool has_blocks = false;
    TRY(same_text(key->advice, HOW_TO_TRACK) ? is_tracked(selection, &has_blocks) : NULL);
    AUTO_TEXT note = {0};
    text_format(&note, "No sample has a value for %s.", key->name);
    if (is_generated)
        text_add(&note,
                 " Most of the code was generated at run time, and its list of functions holds only names.");
    else if (has_blocks)
        text_add(&note, " Allocations were tracked, but none of these samples lies in a block. "
                        "Page faults miss small blocks, whose pages the allocator touches first.");
    else if (key->advice)
        text_format(&note, " %s", key->advice);
    AUTO_FREE char *info = suggested_command(selection->question, "info", "");
    if (needs_binaries && !is_generated)
        text_format(&note, " `%s` tells which are missing.", info);
    monitor_tell(selection->question->monitor, NOTE("key_unknown", NAMED("key", key->name)), "%s",
                 text_string(&note));
    return NULL;
}
