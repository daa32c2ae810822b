/* `export html`: the files in page/ and a document, as one page. */
#include "export/exports.h"
#include "export/page/document.h"
#include "export/page/flames.h"
#include "export/page/page_text.h"
#include "export/page/weighed.h"
#include "query/source_files.h"

extern const char page_html[], page_style[], page_script[];

enum { DATA_BUDGET = 4500000, LEAST_FLAME_BUDGET = 400000, RANKED_ROWS = 100 };

static struct error *write_data(struct document *document, const struct request *request,
                                struct output *output)
{
    CLEANUP(array_writer_free) struct array_writer writer = {.output = output, .add_value = page_add_value};
    TRY(document_write(document, &writer));
    AUTO_TEXT json = {0};
    struct document_contents contents = document_contents(document);
    text_add(&json, ",\n\"chosen_weight\":");
    page_add_value(&json, text_value(request->weight), STYLE_PLAIN);
    text_format(&json, ",\"is_off_cpu\":%d,\n\"weighed\":", request->filters.off_cpu);
    TRY(page_add_weighed(&json, request, contents));
    writer.bytes += json.count;
    text_add(&json, ",\n\"flames\":");
    size_t budget =
        writer.bytes + LEAST_FLAME_BUDGET < DATA_BUDGET ? DATA_BUDGET - writer.bytes : LEAST_FLAME_BUDGET;
    TRY(page_add_flames(&json, request, contents.weights, budget));
    text_add(&json, "}");
    output_write(output, json.items, json.count);
    return NULL;
}

/* Writes the page from `rest` up to a marker, and returns what follows that. */
static const char *write_up_to(struct output *output, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    output_write(output, rest, (size_t)(found - rest));
    return found + strlen(marker);
}

static struct error *write_html(const struct request *request, struct output *output)
{
    struct request capped = *request;
    capped.limit = RANKED_ROWS;
    capped.limit_is_default = false;
    CLEANUP(document_destroy) struct document *document = NULL;
    TRY(check_source_folder(request));
    TRY(document_plan(&capped, true, &document));
    const char *rest = write_up_to(output, page_html, "/*@style*/");
    output_text(output, page_style);
    rest = write_up_to(output, rest, "/*@data*/");
    TRY(write_data(document, &capped, output));
    rest = write_up_to(output, rest, "/*@script*/");
    output_text(output, page_script);
    output_text(output, rest);
    return output_check(output);
}

const struct export_format html_export = {
    {"html", "", "A report in one page that works offline", "own inline source",
     "It has a summary, latency by level and over time, a flame graph, tables of code and data, contended "
     "cache lines, hot branches and the costliest functions annotated, as far as they were recorded. It "
     "holds the host's name, the command line "
     "and the paths of binaries; and source text only with --source.\n\n"
     "Examples:\n"
     "  perfdb export html -o report.html\n"
     "  perfdb export html --comm server --time 2,5 -o slow-phase.html\n"},
    .write_file = write_html,
    .media_type = "text/html; charset=utf-8"};
