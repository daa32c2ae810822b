/* `export html`: the files in page/ and a document, as one page. */
#include "export/exports.h"
#include "export/page/document.h"
#include "export/page/flames.h"
#include "export/page/page_text.h"

extern const char page_html[], page_style[], page_script[];

enum { DATA_BUDGET = 4500000, LEAST_FLAME_BUDGET = 400000, RANKED_ROWS = 100, LISTED_ROWS = 200 };

static const char *style_name(enum column_style style)
{
    static const char *const names[STYLE_PROSE + 1] = {
        [STYLE_ADDRESS] = "address", [STYLE_OFFSET] = "offset",   [STYLE_COUNT] = "count",
        [STYLE_AMOUNT] = "amount",   [STYLE_DECIMAL] = "decimal", [STYLE_FRACTION] = "fraction",
        [STYLE_SHARE] = "share",     [STYLE_PATH] = "path"};
    return style < LENGTH(names) && names[style] ? names[style] : "plain";
}

/* For each array, the command that gives it, what its columns mean, and how many rows it had. */
static void add_descriptions(struct text *json, const struct document *document)
{
    text_add(json, "{");
    for (size_t i = 0; i < document->arrays.count; i++) {
        const struct document_array *array = document->arrays.items[i];
        text_format(json, "%s\n\"%s\":{\"rows\":%zu,\"command\":", i ? "," : "", array->name,
                    array->rows.count);
        page_add_value(json, text_value(array->command), STYLE_PLAIN);
        text_add(json, ",\"styles\":{");
        vec_each (column, &array->rows.columns)
            text_format(json, "%s\"%s\":\"%s\"", column == array->rows.columns.items ? "" : ",", column->name,
                        style_name(column->style));
        text_add(json, "}}");
    }
    text_add(json, "}");
}

/* These grow with the number of recordings and of binaries, and no report caps them. */
static void shorten_lists(struct document *document)
{
    vec_each (array, &document->arrays)
        if (has_word("recordings events diagnostics missing_binaries", (*array)->name))
            (*array)->rows.count = MIN((*array)->rows.count, LISTED_ROWS);
}

static struct error *add_data(struct text *json, const struct request *request)
{
    struct request capped = *request;
    capped.limit = RANKED_ROWS;
    AUTO_DOCUMENT document = {0};
    TRY(document_build(&document, &capped, false));
    AUTO_TEXT descriptions = {0};
    add_descriptions(&descriptions, &document);
    shorten_lists(&document);
    document_add_members(json, &document, page_add_value);
    text_format(json, ",\n\"about\":%s,\n\"row_limit\":%d,\"chosen_weight\":", text_string(&descriptions),
                RANKED_ROWS);
    page_add_value(json, text_value(request->weight), STYLE_PLAIN);
    text_add(json, ",\n\"flames\":");
    size_t budget =
        json->count + LEAST_FLAME_BUDGET < DATA_BUDGET ? DATA_BUDGET - json->count : LEAST_FLAME_BUDGET;
    if (document.has_samples)
        TRY(page_add_flames(json, request, document.has_latencies, budget));
    text_add(json, document.has_samples ? "}" : "[]}");
    return NULL;
}

static struct error *write_html(const struct request *request, struct output *output)
{
    AUTO_TEXT json = {0};
    TRY(add_data(&json, request));
    const struct {
        const char *marker, *text;
    } insertions[] = {
        {"/*@style*/", page_style}, {"/*@data*/", text_string(&json)}, {"/*@script*/", page_script}};
    const char *rest = page_html;
    for (size_t i = 0; i < LENGTH(insertions); i++) {
        const char *marker = strstr(rest, insertions[i].marker);
        output_write(output, rest, (size_t)(marker - rest));
        output_text(output, insertions[i].text);
        rest = marker + strlen(insertions[i].marker);
    }
    output_text(output, rest);
    return output_check(output);
}

const struct export_format html_export = {
    {"html", "", "A report in one page that works offline", "inline",
     "It has a summary, latency by level and over time, a flame graph, tables of code and data, contended "
     "cache lines and hot branches, as far as they were recorded. It holds the host's name, the command line "
     "and the paths of binaries.\n\n"
     "Examples:\n"
     "  perfdb export html -o report.html\n"
     "  perfdb export html --comm server --time 2,5 -o slow-phase.html\n"},
    .write_file = write_html};
