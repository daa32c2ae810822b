#include "export/page/document.h"

#include "export/page/line_accesses.h"
#include "query/notes.h"
#include "store/sql/user_sql.h"

#define CALL_TREE_MIN_SHARE "0.05"

/* With more distinct stacks or branches, the reports that hold them take turns, so that memory stays bounded.
 */
enum { MOST_SHARED_ROWS = 250000 };

struct part {
    const char *name;
    uint64_t needs;
    /* One of these three gives the rows. `sql` has %s for the list of recording ids. */
    const char *report;
    const struct report *own_report;
    const char *sql;
    const char *by, *by_in_page /* NULL: the same */, *flag;
    bool is_whole;   /* no limit applies */
    bool is_heavy;   /* it holds all stacks or branches */
    bool has_weight; /* a page has its like instead, mostly for each weight */
    bool is_of_page; /* alone */
};

/* The options of the reports in this file, which only a document can ask for. */
struct of_document {
    const struct document *document;
    const char *sql;
};

static const struct document *document_of(const struct question *question)
{
    return ((const struct of_document *)question->options)->document;
}

static struct error *list_by_sql(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    AUTO_FREE char *sql = xformat(((const struct of_document *)question->options)->sql,
                                  document_of(question)->recording_ids.items);
    return stream_query(question->session->database, sql, sink);
}

struct sums {
    struct summary summary;
    struct selection memory;
    struct timeline timeline;
};

static struct error *plan_summary(void *state, const struct question *question, struct scan *scan)
{
    summary_plan(&((struct sums *)state)->summary, &document_of(question)->everything, scan);
    return NULL;
}

static struct error *finish_summary(void *state, const struct question *question, struct row_sink *sink)
{
    return write_summary(&((struct sums *)state)->summary, document_of(question)->axis, sink);
}

static struct error *plan_timeline(void *state, const struct question *question, struct scan *scan)
{
    const struct document *d = document_of(question);
    if (d->axis.count)
        timeline_plan(&((struct sums *)state)->timeline, &d->everything, d->axis, WEIGHT_SAMPLES, scan);
    return NULL;
}

static struct error *finish_timeline(void *state, const struct question *question, struct row_sink *sink)
{
    return document_of(question)->axis.count ? write_timeline(&((struct sums *)state)->timeline, sink) : NULL;
}

static struct error *plan_heatmap(void *state, const struct question *question, struct scan *scan)
{
    struct sums *sums = state;
    TRY(select_samples(question, SUBJECT_MEMORY, &sums->memory));
    if (document_of(question)->axis.count)
        timeline_plan(&sums->timeline, &sums->memory, document_of(question)->axis, WEIGHT_SAMPLES, scan);
    return NULL;
}

static struct error *finish_heatmap(void *state, const struct question *question, struct row_sink *sink)
{
    return document_of(question)->axis.count ? write_heatmap(&((struct sums *)state)->timeline, sink) : NULL;
}

static struct error *finish_accesses(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    vec_each (array, &document_of(question)->arrays)
        if (same_text(array->name, "contended_lines"))
            return write_line_accesses(question, &array->run->answer, sink);
    return NULL;
}

static void release(void *state)
{
    struct sums *sums = state;
    summary_free(&sums->summary);
    timeline_free(&sums->timeline);
    selection_free(&sums->memory);
}

#define OWN_REPORT(plan, finish)                                                                             \
    &(const struct report)                                                                                   \
    {                                                                                                        \
        {.options.size = sizeof(struct of_document)}, .state_size = sizeof(struct sums), plan, finish,       \
                                                      release                                                \
    }

static const struct report *const list_report = OWN_REPORT(NULL, list_by_sql);

static const struct part parts[] = {
    {"recordings",
     .sql = "SELECT recording_id, name, hostname, os_release, perf_version, arch, cpu_desc, cpuid, "
            "nr_cpus, cmdline, samples, complete, (last_time - first_time) / 1e6 AS duration_ms, "
            "strftime('%%Y-%%m-%%dT%%H:%%M:%%fZ', (first_time + wall_clock_offset) / 1e9, 'unixepoch') "
            "AS started_at FROM recordings WHERE recording_id IN (%s) ORDER BY import_order"},
    {"events",
     .sql = "SELECT recording_id, name, mechanism, period_unit, samples, period_sum, lost, precise_ip, "
            "ldlat, l3_miss_only, call_graph, branch_mode FROM events WHERE recording_id IN (%s) "
            "ORDER BY samples DESC, event_id"},
    {"diagnostics",
     .sql = "SELECT recording_id, code, count, message FROM diagnostics WHERE recording_id IN (%s)"},
    {"missing_binaries",
     .sql = "SELECT recording_id, dso, build_id, samples, problem FROM binaries WHERE recording_id IN (%s) "
            "AND symbols_from IS NULL AND problem IS NOT NULL AND samples ORDER BY samples DESC, dso"},
    {"summary", .own_report = OWN_REPORT(plan_summary, finish_summary)},
    {"timeline", .own_report = OWN_REPORT(plan_timeline, finish_timeline), .has_weight = true},
    {"top_code", HAS_SAMPLES, "top", .by = "symbol,dso", .is_heavy = true, .has_weight = true},
    {"top_binaries", HAS_SAMPLES, "top", .by = "dso", .is_heavy = true, .has_weight = true},
    {"top_threads", HAS_SAMPLES, "top", .by = "pid,tid", .has_weight = true},
    {"call_tree", HAS_SAMPLES, "stacks", .is_whole = true, .is_heavy = true, .has_weight = true},
    {"latency_by_level", HAS_MEMORY, "mem", .by = "level,missed_level,remote", .by_in_page = "served_by",
     .is_whole = true},
    {"latency_by_code", HAS_ACCESSES, "mem", .by = "symbol,line"},
    {"top_data", HAS_ADDRESSES, "mem", .by = "data_symbol,data_mapping"},
    {"inferred_fields", HAS_INFERRED, "mem", .by = "data_field", .has_weight = true},
    {"fields", HAS_ACCESSES, "mem", .by = "data_field,data_type", .is_of_page = true},
    {"sites", HAS_ADDRESSES, "mem", .by = "alloc_site", .is_of_page = true},
    {"latency_histogram", HAS_LATENCIES, "mem", .by = "level,missed_level,remote", .flag = "histogram",
     .is_whole = true, .has_weight = true},
    {"heatmap", HAS_LATENCIES, .own_report = OWN_REPORT(plan_heatmap, finish_heatmap), .has_weight = true},
    {"contended_lines", HAS_ADDRESSES, .report = "sharing"},
    {"line_accesses", HAS_ADDRESSES, .own_report = OWN_REPORT(NULL, finish_accesses)},
    {"ibs_ops", HAS_OPS, "ibs", .by = "symbol"},
    {"ibs_fetches", HAS_FETCHES, "ibs", .by = "symbol", .flag = "fetch"},
    {"hot_branches", HAS_BRANCHES, "branches", .by = "edge", .is_heavy = true},
    {"hot_blocks", HAS_BRANCHES | HAS_BLOCKS, "branches", .by = "block", .is_heavy = true},
};

static struct error *ask(struct document *d, const struct part *part, const char *limit)
{
    const struct report *report = part->sql ? list_report : part->own_report ?: find_report(part->report);
    bool is_tree = same_text(part->report, "stacks");
    AUTO_VEC struct settings more = {0};
    if (part->by)
        vec_push(&more,
                 (struct setting){"by", d->for_page && part->by_in_page ? part->by_in_page : part->by});
    if (part->flag)
        vec_push(&more, (struct setting){part->flag, NULL});
    if (limit && !part->is_whole)
        vec_push(&more, (struct setting){"limit", limit});
    if (is_tree && !find_setting(&d->question->settings, "min-share"))
        vec_push(&more, (struct setting){"min-share", CALL_TREE_MIN_SHARE});
    if (d->for_page)
        vec_push(&more,
                 (struct setting){same_text(part->report, "branches") ? "addresses" : "per-verdict", NULL});
    vec_push(&more, (struct setting){0});
    const char *inherited = is_tree                          ? SAME_SAMPLES " weight inline min-share"
                            : same_text(part->report, "top") ? SAME_SAMPLES " weight"
                                                             : SAME_SAMPLES;
    TRY(runner_ask(&d->runner, report, d->question, inherited, more.items));
    struct run *run = vec_last(&d->arrays)->run = *vec_last(&d->runner.runs);
    run->scans_alone = part->is_heavy && d->is_large;
    if (!part->report)
        *(struct of_document *)run->question.options = (struct of_document){d, part->sql};
    return NULL;
}

static unsigned content_of(const struct event_row *event)
{
    unsigned ibs = strcmp(event->mechanism, "ibs_op") == 0 ? HAS_OPS : HAS_FETCHES;
    unsigned branches = event->all_branches ? HAS_BRANCHES | HAS_BLOCKS : HAS_BRANCHES;
    return (event->samples ? HAS_SAMPLES : 0U) |
           (event->mem_samples ? HAS_MEMORY | HAS_ACCESSES | HAS_ADDRESSES : 0U) |
           (event->inferred_samples ? HAS_ACCESSES : 0U) | (event->inferred_addresses ? HAS_ADDRESSES : 0U) |
           (event->latency_samples ? HAS_LATENCIES : 0U) | (event->ibs_samples ? ibs : 0) |
           (event->branches ? branches : 0);
}

static struct error *find_content(struct document *d)
{
    size_t rows = 0;
    chosen_each (event, &d->everything)
        d->content |= content_of(event);
    d->content |= (d->content & (HAS_ACCESSES | HAS_MEMORY)) == HAS_ACCESSES ? HAS_INFERRED : 0;
    vec_each (recording, &d->everything.recordings) {
        size_t stacks;
        size_t edges;
        TRY(store_count(dataset_source(recording->dataset), TABLE_STACKS, &stacks));
        TRY(store_count(dataset_source(recording->dataset), TABLE_EDGES, &edges));
        rows += stacks + edges;
        text_format(&d->recording_ids, "%s%u", d->recording_ids.count ? "," : "", recording->row->id);
    }
    text_string(&d->recording_ids);
    d->is_large = rows > MOST_SHARED_ROWS;
    return NULL;
}

struct error *document_plan(struct document *document, const char *limit)
{
    struct document *d = document;
    d->runner = (struct runner){d->question->session, .monitor = d->question->monitor};
    TRY(select_samples(d->question, SUBJECT_ALL_EVENTS, &d->everything));
    selection_describe(&d->everything);
    TRY(choose_time_axis(&d->everything, &d->axis));
    TRY(find_content(d));
    for (const struct part *part = parts; part < parts + LENGTH(parts); part++) {
        if (part->is_of_page && !d->for_page)
            continue;
        vec_push(&d->arrays, (struct array){part->name, NULL, part->sql, part->needs > HAS_SAMPLES});
        TRY(part->needs & ~d->content || (d->for_page && part->has_weight) ? NULL : ask(d, part, limit));
    }
    TRY(runner_start(&d->runner));
    vec_each (array, &d->arrays)
        TRY(array->run && !array->may_be_left_empty ? run_take_error(array->run) : NULL);
    return NULL;
}

struct error *array_prepare(struct document *document, const struct array *array)
{
    return same_text(array->name, "contended_lines") ? runner_answer(&document->runner, array->run, NULL)
                                                     : NULL;
}

/* A filter may suit the samples and not, say, the branches. That costs only the array, and is told. */
struct error *array_settle(const struct document *document, const struct array *array)
{
    struct run *run = array->run;
    TRY(array->may_be_left_empty ? run_take_failure(run) : run_take_error(run));
    const struct error *error = run->answer.error;
    if (error)
        monitor_tell(&run->monitor, NOTE("array_left_empty"), "Left empty: %s", error->message);
    if (error && error->kind == ERROR_USAGE)
        monitor_tell(document->question->monitor, NOTE("array_left_empty", NAMED("array", array->name)),
                     "%s is left empty: %s", array->name, error->message);
    return NULL;
}

void document_free(struct document *document)
{
    runner_free(&document->runner);
    vec_free(&document->arrays);
    selection_free(&document->everything);
    vec_free(&document->recording_ids);
}
