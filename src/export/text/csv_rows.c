/* RFC 4180, with line feeds. NULL is an empty field, and an empty string is "". */
#include "export/text/formats.h"

static void add_field(struct row_writer *writer, struct span raw)
{
    AUTO_TEXT field = {0};
    /* A spreadsheet would run such text as a formula. */
    if (raw.length && raw.text[0] && strchr("=+-@\t\r", raw.text[0]))
        text_add(&field, "'");
    (writer->output->is_terminal ? text_add_printable : text_add_repaired)(&field, raw);
    bool quoted = !field.count || strcspn(text_string(&field), ",\"\r\n") < field.count;
    text_add(&writer->line, quoted ? "\"" : "");
    for (size_t i = 0; i < field.count; i++)
        text_add_bytes(&writer->line, field.items[i] == '"' ? "\"\"" : &field.items[i],
                       field.items[i] == '"' ? 2 : 1);
    text_add(&writer->line, quoted ? "\"" : "");
}

static struct error *write_line(struct row_writer *writer)
{
    text_add(&writer->line, "\n");
    output_write(writer->output, writer->line.items, writer->line.count);
    writer->line.count = 0;
    return output_check(writer->output);
}

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct row_writer *writer = (struct row_writer *)sink;
    writer->columns = columns;
    writer->column_count = count;
    text_add(&writer->line, writer->results++ ? "\n" : "");
    for (size_t i = 0; i < count; i++) {
        text_add(&writer->line, i ? "," : "");
        add_field(writer, span_of(columns[i].name));
    }
    return write_line(writer);
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct row_writer *writer = (struct row_writer *)sink;
    for (size_t i = 0; i < writer->column_count; i++) {
        text_add(&writer->line, i ? "," : "");
        if (values[i].type == VALUE_TEXT)
            add_field(writer, values[i].text);
        else if (values[i].type != VALUE_NULL)
            text_add_exact(&writer->line, values[i], writer->columns[i].style);
    }
    writer->rows++;
    return write_line(writer);
}

static struct error *end(struct row_sink *sink)
{
    return output_check(((struct row_writer *)sink)->output);
}

struct row_writer *csv_writer_create(struct output *output)
{
    struct row_writer *writer = xcalloc(1, sizeof *writer);
    *writer = (struct row_writer){.sink = {begin, row, end, false}, .output = output};
    return writer;
}
