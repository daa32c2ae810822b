/* GitHub's Markdown: what a table shows a person, with all text kept from being taken for markup. */
#include "base/parse.h"
#include "export/text/cells.h"
#include "export/text/formats.h"

#define PUNCTUATION "\\`*_{}[]<>()#+-.!|~&$:@="

static void add_escaped(struct text *text, struct span plain)
{
    for (size_t i = 0; i < plain.length; i++) {
        char c = plain.text[i];
        bool makes_link = c == '.' ? i && plain.text[i - 1] == 'w'
                                   : c == ':' && i + 1 < plain.length && plain.text[i + 1] == '/';
        bool is_harmless = i && strchr("()+-.!:=", c) && !makes_link;
        text_add(text, c && strchr(PUNCTUATION, c) && !is_harmless ? "\\" : "");
        text_add_bytes(text, &c, 1);
    }
}

/* Code is inert, so it makes no link and mentions nobody. A table needs its bars escaped even there. */
static void add_code(struct text *text, struct span code, bool is_in_table)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < code.length; i++) {
        run = code.text[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    text_repeat(text, "`", longest + 1);
    text_add(text, longest ? " " : "");
    for (size_t i = 0; i < code.length; i++) {
        text_add(text, is_in_table && code.text[i] == '|' ? "\\" : "");
        text_add_bytes(text, &code.text[i], 1);
    }
    text_add(text, longest ? " " : "");
    text_repeat(text, "`", longest + 1);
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
    struct row_writer *writer = (struct row_writer *)sink;
    AUTO_TEXT printable = {0};
    writer->columns = columns;
    writer->column_count = count;
    text_add(&writer->line, writer->results++ ? "\n" : "");
    if (title) {
        text_add_printable(&printable, span_of(title));
        text_add(&writer->line, "### ");
        add_escaped(&writer->line, span_of(text_string(&printable)));
        text_add(&writer->line, "\n\n");
    }
    for (size_t i = 0; i < count && columns[i].style != STYLE_PROSE; i++) {
        printable.count = 0;
        text_add_printable(&printable, span_of(columns[i].name));
        text_add(&writer->line, "| ");
        add_escaped(&writer->line, span_of(text_string(&printable)));
        text_add(&writer->line, " ");
    }
    if (!count || columns->style == STYLE_PROSE)
        return NULL;
    text_add(&writer->line, "|\n");
    text_repeat(&writer->line, "|---", count);
    text_add(&writer->line, "|");
    return write_line(writer);
}

/* Each line is an item of a list, and a `command` stays one. */
static struct error *write_prose(struct row_writer *writer, struct span lines)
{
    for (struct span line; span_split(&lines, '\n', &line);) {
        line = span_trim(line);
        text_add(&writer->line, line.length ? "- " : "");
        for (struct span word; line.length && split_unbreakable(&line, &word);) {
            const char *end =
                word.length > 1 && *word.text == '`' ? memrchr(word.text + 1, '`', word.length - 1) : NULL;
            size_t coded = end > word.text + 1 ? (size_t)(end - word.text) + 1 : 0;
            if (coded)
                add_code(&writer->line, (struct span){word.text + 1, coded - 2}, false);
            add_escaped(&writer->line, (struct span){word.text + coded, word.length - coded});
            text_add(&writer->line, line.length ? " " : "\n");
        }
    }
    writer->line.count -= writer->line.count && *vec_last(&writer->line) == '\n';
    return write_line(writer);
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct row_writer *writer = (struct row_writer *)sink;
    AUTO_TEXT cell = {0};
    if (writer->columns->style == STYLE_PROSE)
        return write_prose(writer, values->text);
    for (size_t i = 0; i < writer->column_count; i++, cell.count = 0) {
        text_add_cell(&cell, values[i], writer->columns[i].style);
        text_add(&writer->line, "| ");
        if (values[i].type >= VALUE_TEXT && cell.count)
            add_code(&writer->line, span_of(text_string(&cell)), true);
        else
            text_add(&writer->line, values[i].type == VALUE_NULL ? "" : text_string(&cell));
        text_add(&writer->line, " ");
    }
    text_add(&writer->line, "|");
    writer->rows++;
    return write_line(writer);
}

static struct error *end(struct row_sink *sink)
{
    return output_check(((struct row_writer *)sink)->output);
}

struct row_writer *markdown_writer_create(struct output *output)
{
    struct row_writer *writer = xcalloc(1, sizeof *writer);
    *writer = (struct row_writer){.sink = {begin, row, end, true}, .output = output};
    return writer;
}
