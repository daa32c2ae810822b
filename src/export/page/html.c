/*
 * `export html`: the files in page/ and their data, as one page. The data has the answers of a document, and
 * for each weight those that the page's switch changes.
 */
#include "export/exports.h"
#include "export/page/answer_json.h"
#include "export/page/conclusions.h"
#include "export/page/document.h"
#include "export/page/flames.h"
#include "query/reports/annotate/annotate.h"
#include "query/reports/annotate/source_files.h"
#include "query/result.h"

extern const char page_html[], page_style[], page_script[];

#define RANKED_ROWS "100"
enum { DATA_BUDGET = 4500000, LEAST_FLAME_BUDGET = 400000, LISTED_ROWS = 200 };
/* No further function is listed once a weight's listings have so many bytes. */
enum { LISTINGS = 5, LISTING_ROWS = 400, ENOUGH_LISTING_BYTES = 300000 };

struct options {
    const char *source, *baseline;
};

static const struct option_info options[] = {
    {"baseline", "NAME|ID", INTO(struct options, baseline),
     "also compare with this earlier recording, or with those of KEY=VALUE"},
    SOURCE_OPTION(struct options)};

/* Keeps the first rows, and the columns that have a value in one of them. */
static struct error *answer_briefly(struct runner *runner, struct run *run, size_t most_rows,
                                    bool drops_columns)
{
    struct answer *answer = &run->answer;
    TRY(runner_answer(runner, run, NULL));
    if (answer->rows > most_rows)
        note_rows_cut(&run->monitor, most_rows, answer->rows);
    answer->rows = MIN(answer->rows, most_rows);
    if (drops_columns)
        answer_drop_empty_columns(answer);
    return NULL;
}

static struct error *add_document(struct text *json, struct document *document)
{
    vec_each (array, &document->arrays) {
        if (!array->run) {
            text_format(json, "%s\"%s\":null", *vec_last(json) == '{' ? "" : ",\n", array->name);
            continue;
        }
        TRY(array->is_list ? answer_briefly(&document->runner, array->run, LISTED_ROWS, false)
                           : array_prepare(document, array));
        TRY(add_answer(json, array->name, &document->runner, array->run, true));
        TRY(array_settle(document, array));
    }
    return NULL;
}

static const struct chart {
    const char *name, *by; /* of `top`; NULL for the heatmap */
    bool is_ranked, needs_time, needs_latency;
} charts[] = {
    {"top_code", "symbol,dso", .is_ranked = true},
    {"top_binaries", "dso", .is_ranked = true},
    {"top_threads", "pid,tid", .is_ranked = true},
    {"timeline", "seconds", .needs_time = true},
    {"histogram", "latency_bucket,served_by", .needs_latency = true},
    {"heatmap", NULL, .needs_time = true, .needs_latency = true},
};

static struct error *add_charts(struct text *json, const struct document *document, const char *weight)
{
    AUTO_RUNNER runner = {document->question->session, .monitor = document->question->monitor};
    AUTO_VEC struct strings names = {0};
    AUTO_FREE char *bucket = xformat("%llums", (unsigned long long)document->axis.bucket / 1000000);
    for (const struct chart *chart = charts; chart < charts + LENGTH(charts); chart++) {
        if ((chart->needs_time && !document->axis.count) ||
            (chart->needs_latency && !(document->content & HAS_LATENCIES)))
            continue;
        struct setting detail = chart->is_ranked    ? (struct setting){"limit", RANKED_ROWS}
                                : chart->needs_time ? (struct setting){"bucket", bucket}
                                                    : (struct setting){"filter", "latency=1-"};
        const struct setting more[] = {{"by", chart->by}, detail, {"weight", weight}, {0}};
        TRY(runner_ask(&runner, chart->by ? find_report("top") : &heatmap_export.report, document->question,
                       SAME_SAMPLES, chart->by ? more : more + 1));
        (*vec_last(&runner.runs))->scans_alone = chart->is_ranked && document->is_large;
        vec_push(&names, chart->name);
    }
    for (size_t i = 0; i < names.count; i++)
        TRY(add_answer(json, names.items[i], &runner, runner.runs.items[i], true));
    return NULL;
}

/* A listing has the samples where they were taken, whatever --own charges them to. */
static struct error *add_listings(struct text *json, const struct question *question, const char *weight)
{
    size_t start = json->count;
    for (int rank = 1; rank <= LISTINGS && json->count - start < ENOUGH_LISTING_BYTES; rank++) {
        AUTO_RUNNER runner = {question->session, .monitor = question->monitor};
        AUTO_FREE char *number = xformat("%d", rank);
        AUTO_FREE char *name = xformat("listing_%d", rank);
        TRY(runner_ask(&runner, find_report("annotate"), question, "recording filters source",
                       (struct setting[]){{"weight", weight}, {"rank", number}, {0}}));
        struct run *run = *runner.runs.items;
        ((struct annotate_options *)run->question.options)->for_page = true;
        TRY(answer_briefly(&runner, run, LISTING_ROWS, true));
        if (run->answer.error)
            return run_take_failure(run);
        TRY(add_answer(json, name, &runner, run, true));
    }
    return NULL;
}

static struct error *add_flames(struct text *json, const struct question *question, const char *weight,
                                size_t budget)
{
    AUTO_RUNNER runner = {question->session, .monitor = question->monitor};
    TRY(runner_ask(&runner, &flame_report, question, SAME_SAMPLES " inline",
                   (struct setting[]){{"weight", weight}, {0}}));
    ((struct flame_options *)(*runner.runs.items)->question.options)->budget = budget;
    return add_answer(json, weight, &runner, *runner.runs.items, true);
}

/* A wait takes the place of the period. A weight that filters is the period, and all is filtered. */
static const char *name_of_weight(const struct question *question, enum weight weight)
{
    return weight == WEIGHT_PERIOD && weight_asked(question)->is_wait ? question->weight->name
                                                                      : weight_info(weight)->name;
}

static struct error *add_data(struct text *json, struct document *document)
{
    const struct question *question = document->question;
    size_t weights = document->content & HAS_LATENCIES ? WEIGHT_COST + 1
                     : document->content & HAS_SAMPLES ? WEIGHT_SAMPLES + 1
                                                       : 0;
    text_add(json, "{");
    text_add_json(json,
                  json_pack("{s:s, s:s?}", "perfdb_version", PERFDB_VERSION, "chosen_weight",
                            question->weight ? name_of_weight(question, question->weight->adds_as) : NULL),
                  JSON_EMBED);
    text_add(json, ",\n\"answers\":{");
    TRY(add_document(json, document));
    text_add(json, "},\n\"weighed\":{");
    for (enum weight weight = 0; weight < weights; weight++) {
        text_format(json, "%s\n\"%s\":{", weight ? "," : "", name_of_weight(question, weight));
        TRY(add_charts(json, document, name_of_weight(question, weight)));
        TRY(add_listings(json, question, name_of_weight(question, weight)));
        text_add(json, "}");
    }
    const char *baseline = ((const struct options *)question->options)->baseline;
    text_add(json, "},\n\"baseline\":");
    add_answer_value(json, text_value(baseline), STYLE_PLAIN, true);
    text_add(json, ",\n\"conclusions\":{");
    TRY(add_conclusions(json, question, baseline));
    size_t budget = MAX(DATA_BUDGET - MIN(json->count, DATA_BUDGET), LEAST_FLAME_BUDGET);
    text_add(json, "},\n\"flames\":{");
    for (enum weight weight = 0; weight < weights; weight++)
        TRY(add_flames(json, question, name_of_weight(question, weight), budget / weights));
    text_add(json, "}}");
    return NULL;
}

/* Writes the page from `rest` up to a marker, and returns what follows that. */
static const char *write_up_to(struct output *output, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    output_write(output, rest, (size_t)(found - rest));
    return found + strlen(marker);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    struct output *output = output_of(sink);
    CLEANUP(document_free) struct document document = {question, .for_page = true};
    AUTO_TEXT json = {0};
    TRY(check_source_folder(((const struct options *)question->options)->source));
    TRY(document_plan(&document, RANKED_ROWS));
    TRY(add_data(&json, &document));
    const char *rest = write_up_to(output, page_html, "/*@style*/");
    output_text(output, page_style);
    rest = write_up_to(output, rest, "/*@data*/");
    output_write(output, json.items, json.count);
    rest = write_up_to(output, rest, "/*@script*/");
    output_text(output, page_script);
    output_text(output, rest);
    return output_check(output);
}

const struct export_format html_export = {
    .report =
        {{"html", "", "A report in one page that works offline", EXPORT_OPTIONS "own inline",
          "It has the findings, latency by level and over time, a flame graph, tables of code and data, "
          "contended "
          "cache lines, hot branches and the costliest functions annotated, as far as they were recorded. It "
          "holds the host's name, the command line "
          "and the paths of binaries; and source text only with --source.\n\n"
          "Examples:\n"
          "  perfdb export html -o report.html\n"
          "  perfdb export html --baseline before -r after -o pull-request.html\n"
          "  perfdb export html --comm server --time 2,5 -o slow-phase.html\n",
          .options = OPTIONS(options, struct options), .is_export = true},
         .finish = finish},
    .media_type = "text/html; charset=utf-8"};
