#include "export/page/answer_json.h"

#include "base/parse.h"
#include "export/text/formats.h"

enum { LONGEST_ENCODED = 400 };

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* Both ends tell: a path ends with its file, and unnamed code with its offset. */
static void add_ends(struct text *text, struct span whole, size_t size)
{
    size_t head = size * 2 / 3;
    size_t tail = whole.length - size / 3;
    while (head && continues_character(whole.text[head]))
        head--;
    while (tail < whole.length && continues_character(whole.text[tail]))
        tail++;
    text_add_bytes(text, whole.text, head);
    text_add(text, "\xe2\x80\xa6");
    text_add_bytes(text, whole.text + tail, whole.length - tail);
}

/* With no "<", nothing can end the script element or start a comment in it. */
static void escape_markup(struct text *json, size_t start)
{
    if (!memchr(json->items + start, '<', json->count - start))
        return;
    AUTO_FREE char *plain = xstrndup(json->items + start, json->count - start);
    json->count = start;
    for (struct span rest = span_of(plain), piece; span_split(&rest, '<', &piece);) {
        text_add_bytes(json, piece.text, piece.length);
        text_add(json, rest.text ? "\\u003c" : "");
    }
}

void add_answer_value(struct text *json, struct value value, enum column_style style, bool for_page)
{
    size_t start = json->count;
    text_add_json_value(json, value, style == STYLE_OFFSET ? STYLE_ADDRESS : style);
    if (!for_page || value.type != VALUE_TEXT)
        return;
    escape_markup(json, start);
    for (size_t size = MIN(value.text.length, LONGEST_ENCODED);
         style != STYLE_PROSE && json->count - start > LONGEST_ENCODED;) {
        AUTO_TEXT ends = {0};
        size = size * 7 / 8;
        add_ends(&ends, value.text, size);
        json->count = start;
        text_add_json_string(json, (struct span){ends.items, ends.count});
        escape_markup(json, start);
    }
}

/* The word by which a page's script knows how to show a column. */
static const char *style_name(enum column_style style)
{
    static const char *const names[] = {
        [STYLE_ADDRESS] = "address",       [STYLE_OFFSET] = "offset",     [STYLE_COUNT] = "count",
        [STYLE_AMOUNT] = "amount",         [STYLE_DECIMAL] = "decimal",   [STYLE_FRACTION] = "fraction",
        [STYLE_SHARE] = "share",           [STYLE_PATH] = "path",         [STYLE_CHANGE] = "change",
        [STYLE_CHANCE] = "chance",         [STYLE_DURATION] = "duration", [STYLE_DELTA] = "delta",
        [STYLE_TIME_DELTA] = "time_delta", [STYLE_FLAG] = "flag",         [STYLE_RATIO] = "ratio"};
    return style < LENGTH(names) && names[style] ? names[style] : "plain";
}

struct results_writer {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    struct text *json;
    bool for_page;
    const struct column *columns; /* NULL outside a result */
    size_t column_count, results, rows;
};

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct results_writer *writer = (struct results_writer *)sink;
    json_t *names = json_array();
    json_t *styles = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(names, json_of_text(columns[i].name));
        json_array_append_new(styles, json_string(style_name(columns[i].style)));
    }
    text_add(writer->json, writer->results++ ? ",{" : "{");
    text_add_json(writer->json, json_pack("{s:o, s:o}", "columns", names, "styles", styles), JSON_EMBED);
    text_add(writer->json, ",\"rows\":[");
    writer->columns = columns;
    writer->column_count = count;
    writer->rows = 0;
    return NULL;
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct results_writer *writer = (struct results_writer *)sink;
    text_add(writer->json, writer->rows++ ? ",\n[" : "\n[");
    for (size_t i = 0; i < writer->column_count; i++) {
        text_add(writer->json, i ? "," : "");
        add_answer_value(writer->json, values[i], writer->columns[i].style, writer->for_page);
    }
    text_add(writer->json, "]");
    return NULL;
}

static struct error *end(struct row_sink *sink)
{
    struct results_writer *writer = (struct results_writer *)sink;
    text_add(writer->json, writer->columns ? "]}" : "");
    writer->columns = NULL;
    return NULL;
}

/* A page's commands have no --limit, since it offers one that lists all. */
static json_t *describe(const struct run *run, bool for_page)
{
    json_t *sentences = json_array();
    json_t *notes = json_array();
    vec_each (note, &run->answer.notes) {
        AUTO_FREE char *sentence = note_sentence(note);
        json_array_append_new(sentences, json_of_text(sentence));
        json_array_append_new(notes, json_of_note(note));
    }
    const struct error *error = run->answer.error;
    AUTO_FREE char *command = run->question.report->manual.name
                                  ? command_of_question(&run->question, for_page ? "limit source" : "")
                                  : NULL;
    return json_pack("{s:o, s:o, s:o, s:o*, s:s*}", "command", json_of_text(command), "notes", sentences,
                     "coded_notes", notes, "error", error ? json_of_text(error->message) : NULL, "error_code",
                     error ? note_of_error(error).code : NULL);
}

struct error *add_answer(struct text *json, const char *name, struct runner *runner, struct run *run,
                         bool for_page)
{
    struct results_writer writer = {{begin, row, end, false}, json, .for_page = for_page};
    size_t start = json->count;
    text_add(json, *vec_last(json) == '{' ? "" : ",\n");
    text_add_json_string(json, span_of(name));
    text_add(json, ":{\"results\":[");
    TRY(runner_answer(runner, run, &writer.sink));
    TRY(end(&writer.sink));
    text_add(json, "],");
    text_add_json(json, describe(run, for_page), JSON_EMBED);
    text_add(json, "}");
    if (for_page)
        escape_markup(json, start);
    return for_page ? run_take_failure(run) : NULL;
}
