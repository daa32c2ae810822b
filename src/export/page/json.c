/* `export json`: one document for dashboards. */
#include "export/exports.h"
#include "export/page/document.h"
#include "query/stacks/call_tree.h"

/* Raised when a field goes or changes its meaning; see schemas/json/export-json.json. */
enum { DOCUMENT_VERSION = 1 };

struct options {
    double min_share; /* the call tree's question reads it again */
};

static const struct option_info options[] = {MIN_SHARE_OPTION(struct options)};

static struct row_writer *begin_array(struct output *output, const char *name)
{
    output_format(output, ",\n\"%s\":", name);
    return json_writer_create(output, false);
}

static void end_array(struct row_writer **writer)
{
    output_text((*writer)->output, (*writer)->rows ? "]" : "[]");
    row_writer_destroy(*writer, false);
}

static struct error *write_array(struct document *document, const struct array *array, struct output *output)
{
    CLEANUP(end_array) struct row_writer *writer = begin_array(output, array->name);
    if (!array->run)
        return NULL;
    TRY(array_prepare(document, array));
    TRY(runner_answer(&document->runner, array->run, &writer->sink));
    return array_settle(document, array);
}

static struct error *write_notes(const struct document *document, struct output *output)
{
    static const struct column columns[] = {
        {"array", STYLE_PLAIN, 0}, {"message", STYLE_PLAIN, 0}, {"code", STYLE_PLAIN, 0}};
    CLEANUP(end_array) struct row_writer *writer = begin_array(output, "notes");
    TRY(writer->sink.begin(&writer->sink, NULL, columns, LENGTH(columns)));
    vec_each (array, &document->arrays)
        for (size_t i = 0; array->run && i < array->run->answer.notes.count; i++) {
            const struct note *note = &array->run->answer.notes.items[i];
            AUTO_FREE char *sentence = note_sentence(note);
            struct value values[] = {text_value(array->name), text_value(sentence), text_value(note->code)};
            TRY(writer->sink.row(&writer->sink, values));
        }
    return NULL;
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    struct output *output = output_of(sink);
    const struct setting *limit = find_setting(&question->settings, "limit");
    CLEANUP(document_free) struct document document = {.question = question};
    TRY(document_plan(&document, limit ? limit->value : NULL));
    output_format(output, "{\"format\":\"perfdb\",\"version\":%d,\"perfdb_version\":\"%s\"", DOCUMENT_VERSION,
                  PERFDB_VERSION);
    vec_each (array, &document.arrays)
        TRY(write_array(&document, array, output));
    TRY(write_notes(&document, output));
    output_text(output, "}\n");
    return output_check(output);
}

const struct export_format json_export = {
    .report = {{"json", "", "One document for dashboards, with the main reports in it",
                EXPORT_OPTIONS "own bucket inline limit",
                "It has named arrays of flat rows, which are empty where they do not apply. --limit caps "
                "each ranked "
                "array, and the call tree has the nodes of at least 0.05% unless --min-share is given. "
                "--weight counts "
                "in top_code, top_binaries, top_threads and call_tree.\n\n"
                "Examples:\n"
                "  perfdb export json --limit 100 -o profile.json\n"
                "  perfdb export json --weight cost | jq .top_code[0]\n",
                .options = OPTIONS(options, struct options), .is_export = true},
               .finish = finish},
    .media_type = "application/json"};
