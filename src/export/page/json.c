/* `export json`: one document for dashboards. */
#include "export/exports.h"
#include "export/page/document.h"
#include "export/text/formats.h"

static struct error *write_json(const struct request *request, struct output *output)
{
    CLEANUP(document_destroy) struct document *document = NULL;
    CLEANUP(array_writer_free)
    struct array_writer writer = {.output = output, .add_value = text_add_json_value};
    TRY(document_plan(request, false, &document));
    TRY(document_write(document, &writer));
    output_text(output, "}\n");
    return output_check(output);
}

const struct export_format json_export = {
    {"json", "", "One document for dashboards, with the main reports in it",
     "own bucket inline min-share limit",
     "It has named arrays of flat rows, which are empty where they do not apply. --limit caps each ranked "
     "array, and the call tree has the nodes of at least 0.05% unless --min-share is given. --weight counts "
     "in top_code, top_binaries, top_threads and call_tree.\n\n"
     "Examples:\n"
     "  perfdb export json --limit 100 -o profile.json\n"
     "  perfdb export json --weight cost | jq .top_code[0]\n"},
    .write_file = write_json,
    .media_type = "application/json"};
