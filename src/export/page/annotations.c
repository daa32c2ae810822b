#include "export/page/annotations.h"

#include "export/page/array_writer.h"
#include "export/page/kept_notes.h"
#include "export/page/kept_rows.h"
#include "export/page/page_text.h"
#include "query/reports.h"

enum { FUNCTIONS = 5, MOST_ROWS = 400 };
/* No further function is added past this. */
enum { ENOUGH_BYTES = 300000 };

/* What is unknown is left out, since most instructions have no measure at all. */
static void add_row(struct text *json, const struct kept_rows *rows, size_t index)
{
    const char *before = index ? ",{" : "{";
    for (size_t i = 0; i < rows->columns.count; i++) {
        const struct column *column = &rows->columns.items[i];
        struct value value = kept_row(rows, index)[i];
        if (value.type == VALUE_NULL || (index && has_word("symbol dso", column->name)))
            continue;
        text_format(json, "%s\"%s\":", before, column->name);
        page_add_value(json, value, column->style);
        before = ",";
    }
    text_add(json, "}");
}

static void add_function(struct text *json, const struct kept_rows *rows, struct kept_notes *notes)
{
    text_format(json, "{\"notes\":[%s],\"styles\":{", text_string(&notes->json));
    vec_each (column, &rows->columns)
        text_format(json, "%s\"%s\":\"%s\"", column == rows->columns.items ? "" : ",", column->name,
                    page_style_name(column->style));
    text_add(json, "},\"rows\":[");
    for (size_t i = 0; i < MIN(rows->count, MOST_ROWS); i++)
        add_row(json, rows, i);
    text_add(json, "]}");
}

static struct error *add_functions(struct text *json, const struct request *request)
{
    size_t start = json->count;
    for (size_t rank = 0; rank < FUNCTIONS && json->count - start < ENOUGH_BYTES; rank++) {
        CLEANUP(kept_notes_free) struct kept_notes notes;
        kept_notes_init(&notes, request->monitor, page_add_value);
        CLEANUP(kept_rows_free) struct kept_rows rows;
        struct request one = *request;
        one.monitor = &notes.monitor;
        one.limit = 0;
        one.own = NULL;
        one.function_rank = rank;
        one.abridges = true;
        one.reads_no_source = !request->source;
        one.confines_source = true;
        kept_rows_init(&rows);
        struct error *error = report_run(find_report("annotate"), &one, &rows.sink);
        if (error && (error->kind == ERROR_INAPPLICABLE || error->kind == ERROR_USAGE)) {
            error_free(error);
            break;
        }
        TRY(error);
        text_add(json, rank ? ",\n" : "");
        add_function(json, &rows, &notes);
    }
    return NULL;
}

/* A listing has the samples where they were taken, whatever --own charges them to. */
struct error *page_add_annotations(struct text *json, const struct request *request)
{
    struct lens_options lens = request->session->lens;
    session_change_lens(request->session, (struct lens_options){0});
    text_add(json, "[");
    struct error *error = add_functions(json, request);
    text_add(json, "]");
    session_change_lens(request->session, lens);
    return error;
}
