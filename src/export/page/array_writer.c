#include "export/page/array_writer.h"

const char *page_style_name(enum column_style style)
{
    static const char *const names[] = {
        [STYLE_ADDRESS] = "address",       [STYLE_OFFSET] = "offset",     [STYLE_COUNT] = "count",
        [STYLE_AMOUNT] = "amount",         [STYLE_DECIMAL] = "decimal",   [STYLE_FRACTION] = "fraction",
        [STYLE_SHARE] = "share",           [STYLE_PATH] = "path",         [STYLE_CHANGE] = "change",
        [STYLE_CHANCE] = "chance",         [STYLE_DURATION] = "duration", [STYLE_DELTA] = "delta",
        [STYLE_TIME_DELTA] = "time_delta", [STYLE_FLAG] = "flag",         [STYLE_RATIO] = "ratio"};
    return style < LENGTH(names) && names[style] ? names[style] : "plain";
}

static void write_line(struct array_writer *writer)
{
    output_write(writer->output, writer->line.items, writer->line.count);
    writer->bytes += writer->line.count;
    writer->line.count = 0;
}

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct array_writer *writer = (struct array_writer *)sink;
    writer->columns = columns;
    writer->column_count = count;
    writer->styles.count = 0;
    for (size_t i = 0; i < count; i++)
        text_format(&writer->styles, "%s\"%s\":\"%s\"", i ? "," : "", columns[i].name,
                    page_style_name(columns[i].style));
    return NULL;
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct array_writer *writer = (struct array_writer *)sink;
    if (++writer->rows > writer->most_rows && writer->most_rows)
        return NULL;
    text_add(&writer->line, writer->rows > 1 ? ",\n{" : "\n{");
    for (size_t i = 0; i < writer->column_count; i++) {
        text_add(&writer->line, i ? ",\"" : "\"");
        text_add(&writer->line, writer->columns[i].name);
        text_add(&writer->line, "\":");
        writer->add_value(&writer->line, values[i], writer->columns[i].style);
    }
    text_add(&writer->line, "}");
    write_line(writer);
    return output_check(writer->output);
}

static struct error *end(struct row_sink *sink)
{
    return output_check(((struct array_writer *)sink)->output);
}

void array_begin(struct array_writer *writer, const char *name, size_t most_rows)
{
    writer->sink = (struct row_sink){begin, row, end, false};
    writer->rows = writer->styles.count = 0;
    writer->most_rows = most_rows;
    text_format(&writer->line, ",\n\"%s\":[", name);
    write_line(writer);
}

void array_end(struct array_writer *writer)
{
    output_text(writer->output, "]");
}

void array_writer_free(struct array_writer *writer)
{
    vec_free(&writer->styles);
    vec_free(&writer->line);
}
