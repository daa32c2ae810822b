/* `export heatmap`: latency over time, in the rows that Grafana's heatmap panel takes. */

#include "export/exports.h"
#include "export/text/formats.h"
#include "query/engine/timeline.h"
#include "query/notes.h"

struct heatmap {
    struct selection selection;
    struct timeline timeline;
};

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct heatmap *heatmap = state;
    enum weight weight = question->weight ? question->weight->adds_as : WEIGHT_SAMPLES;
    /* Weighing by latency makes the selection take the events that have one, or explain why none does. */
    TRY(select_for_weight(question,
                          weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? WEIGHT_COST : WEIGHT_LATENCY,
                          &heatmap->selection));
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

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    (void)question;
    return write_heatmap(&((struct heatmap *)state)->timeline, sink);
}

static void release(void *state)
{
    timeline_free(&((struct heatmap *)state)->timeline);
    selection_free(&((struct heatmap *)state)->selection);
}

const struct export_format heatmap_export = {
    .report =
        {{"heatmap", "", "Latency over time as JSON for Grafana's heatmap panel", EXPORT_OPTIONS "own bucket",
          "A row has `time`, in milliseconds from the first sample, and a field for each bucket of latency, "
          "named "
          "after its lower bound in cycles. Cells count samples, unless --weight is given. No row or field "
          "is "
          "left out for being 0.\n\n"
          "Examples:\n"
          "  perfdb export heatmap -o heatmap.json\n"
          "  perfdb export heatmap --bucket 10ms --time 2,3 --level RAM\n",
          .is_export = true},
         .state_size = sizeof(struct heatmap),
         plan,
         finish,
         release},
    .is_rows = true,
    .media_type = "application/json"};
