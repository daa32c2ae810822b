
#include <math.h>

#include "base/string_pool.h"
#include "export/text/formats.h"

struct json_writer {
    struct row_writer base;
    bool lines;
    struct string_pool keys; /* by column, quoted */
};

void text_add_json_value(struct text *text, struct value value, enum column_style style)
{
    bool quoted = value.type == VALUE_BLOB || (value.type == VALUE_INTEGER && style == STYLE_ADDRESS);
    if (value.type == VALUE_NULL || (value.type == VALUE_REAL && !isfinite(value.real))) {
        text_add(text, "null");
    } else if (style == STYLE_JSON) {
        text_add_bytes(text, value.text.text, value.text.length);
    } else if (value.type == VALUE_TEXT) {
        text_add_json_string(text, value.text);
    } else {
        text_add(text, quoted ? "\"" : "");
        text_add_exact(text, value, style);
        text_add(text, quoted ? "\"" : "");
    }
}

/* A name that repeats gets a number, since most readers keep only one of two equal keys. */
static void add_key(struct string_pool *keys, const char *name)
{
    uint32_t before = keys->table.count;
    for (int number = 1; keys->table.count == before; number++) {
        AUTO_FREE char *unique = number == 1 ? xstrdup(name) : xformat("%s:%d", name, number);
        AUTO_TEXT key = {0};
        text_add_json_string(&key, span_of(unique));
        text_add(&key, ":");
        string_pool_id(keys, text_string(&key));
    }
}

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct json_writer *writer = (struct json_writer *)sink;
    writer->base.columns = columns;
    writer->base.column_count = count;
    string_pool_free(&writer->keys);
    for (size_t i = 0; i < count; i++)
        add_key(&writer->keys, columns[i].name);
    return NULL;
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct json_writer *writer = (struct json_writer *)sink;
    struct text *line = &writer->base.line;
    line->count = 0;
    text_add(line, writer->lines ? "{" : writer->base.rows ? ",\n{" : "[\n{");
    for (uint32_t i = 0; i < writer->base.column_count; i++) {
        text_add(line, i ? "," : "");
        text_add(line, string_pool_text(&writer->keys, i + 1));
        text_add_json_value(line, values[i], writer->base.columns[i].style);
    }
    text_add(line, writer->lines ? "}\n" : "}");
    writer->base.rows++;
    output_write(writer->base.output, line->items, line->count);
    return output_check(writer->base.output);
}

static struct error *end(struct row_sink *sink)
{
    struct json_writer *writer = (struct json_writer *)sink;
    /* A note may follow, and must not land on the last row's line. */
    if (writer->base.output->is_terminal && !writer->lines && writer->base.rows)
        output_text(writer->base.output, "\n");
    return output_check(writer->base.output);
}

static void close_document(struct row_writer *base, bool complete)
{
    struct json_writer *writer = (struct json_writer *)base;
    if (complete && !writer->lines)
        output_text(base->output, !base->rows ? "[]\n" : base->output->is_terminal ? "]\n" : "\n]\n");
    string_pool_free(&writer->keys);
}

struct row_writer *json_writer_create(struct output *output, bool one_object_per_line)
{
    struct json_writer *writer = xcalloc(1, sizeof *writer);
    writer->base =
        (struct row_writer){.sink = {begin, row, end, false}, .output = output, .close = close_document};
    writer->lines = one_object_per_line;
    return &writer->base;
}
