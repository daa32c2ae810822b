/* `export heatmap`: latency over time, in the rows that Grafana's heatmap panel takes. */
#include "export/viewers/heatmap.h"

#include "export/exports.h"
#include "export/text/formats.h"
#include "query/notes.h"
#include "query/timeline.h"

struct heatmap {
    struct request timed;
    struct selection selection;
    struct timeline timeline;
};

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct heatmap *heatmap = state;
    enum weight weight;
    TRY(parse_weight(request->weight ? request->weight : "samples", &weight));
    /* Weighing by latency makes the selection take the events that have one, or explain why none does. */
    heatmap->timed = *request;
    heatmap->timed.weight =
        weight_name(weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? WEIGHT_COST : WEIGHT_LATENCY);
    TRY(select_samples(&heatmap->timed, SUBJECT_CODE, &heatmap->selection));
    selection_describe(&heatmap->selection);
    describe_memory_bias(&heatmap->selection);
    vec_each (recording, &heatmap->selection.recordings)
        if (recording->row->last_time == UNKNOWN)
            return inapplicable("the samples of recording %s have no time.\n"
                                "Add --timestamp to `perf record`",
                                recording->row->name);
    struct time_axis axis;
    TRY(choose_time_axis(&heatmap->selection, &axis));
    timeline_plan(&heatmap->timeline, &heatmap->selection, axis, weight, scan);
    return NULL;
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    (void)request;
    return write_heatmap(&((struct heatmap *)state)->timeline, sink);
}

static void release(void *state)
{
    timeline_free(&((struct heatmap *)state)->timeline);
    selection_free(&((struct heatmap *)state)->selection);
}

const struct report heatmap_report = {.state_size = sizeof(struct heatmap), plan, finish, release};

static struct error *write_file(const struct request *request, struct output *output)
{
    struct row_writer *writer = json_writer_create(output, false);
    struct error *error = report_run(&heatmap_report, request, &writer->sink);
    row_writer_destroy(writer, !error);
    return error;
}

const struct export_format heatmap_export = {
    {"heatmap", "", "Latency over time as JSON for Grafana's heatmap panel", "own bucket",
     "A row has `time`, in milliseconds from the first sample, and a field for each bucket of latency, named "
     "after its lower bound in cycles. Cells count samples, unless --weight is given. No row or field is "
     "left out for being 0.\n\n"
     "Examples:\n"
     "  perfdb export heatmap -o heatmap.json\n"
     "  perfdb export heatmap --bucket 10ms --time 2,3 --level RAM\n"},
    .write_file = write_file,
    .media_type = "application/json"};
