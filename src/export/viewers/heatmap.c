/* `export heatmap`: latency over time, in the rows that Grafana's heatmap panel takes. */
#include "export/exports.h"
#include "export/text/formats.h"
#include "query/notes.h"
#include "query/timeline.h"

static struct error *write_file(const struct request *request, struct output *output)
{
    /* Weighing by latency makes the selection take the events that have one, or explain why none does. */
    struct request timed = *request;
    enum weight weight;
    TRY(parse_weight(request->weight ? request->weight : "samples", &weight));
    timed.weight =
        weight_name(weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? WEIGHT_COST : WEIGHT_LATENCY);
    AUTO_SELECTION selection = {0};
    TRY(select_samples(&timed, SUBJECT_CODE, &selection));
    selection_describe(&selection);
    describe_memory_bias(&selection);
    vec_each (recording, &selection.recordings)
        if (recording->row->last_time == UNKNOWN)
            return inapplicable("the samples of recording %s have no time.\n"
                                "Add --timestamp to `perf record`",
                                recording->row->name);
    struct time_axis axis;
    TRY(choose_time_axis(&selection, &axis));
    CLEANUP(timeline_free) struct timeline timeline = {0};
    AUTO_SCAN scan = {0};
    timeline_plan(&timeline, &selection, axis, weight, &scan);
    TRY(scan_run(&scan));
    struct row_writer *writer = json_writer_create(output, false);
    struct error *error = write_heatmap(&timeline, &writer->sink);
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
    .write_file = write_file};
