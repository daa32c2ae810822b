/* Aligned tables. The first rows decide the layout, and the rest stream through it. */
#include <stdio.h>

#include "base/arena.h"
#include "export/text/cells.h"
#include "export/text/formats.h"
#include "export/text/table_layout.h"

enum {
    ROWS_TO_MEASURE = 1000,
    SPARSE_ROWS_TO_MEASURE = 200000, /* a column that is blank so far is hidden, and may fill far down */
    DEEPEST_INDENT = 200,
    DEPTH_LABEL = 5, /* "[123]" */
};

struct cell {
    struct span text;
    double number;
    size_t depth; /* in a tree */
};

struct table_writer {
    struct row_writer base;
    struct terminal terminal;
    struct layout *layouts;
    VEC(struct cell) cells;
    struct arena texts;
    size_t longest_name; /* where there is no terminal */
    bool is_sparse, laid_out, as_records;
};

static struct error *write_line(struct table_writer *table, const char *emphasis)
{
    struct text *line = &table->base.line;
    while (line->count && line->items[line->count - 1] == ' ')
        line->count--;
    bool coloured = emphasis && table->terminal.colour;
    output_format(table->base.output, "%s%s%s\n", coloured ? emphasis : "", text_string(line),
                  coloured ? "\033[0m" : "");
    line->count = 0;
    return output_check(table->base.output);
}

/* Where indentation would crowd out the names, the depth is written as a number. Returns the width used. */
static size_t add_indent(struct table_writer *table, const struct layout *layout, size_t depth)
{
    struct text *line = &table->base.line;
    size_t start = line->count;
    size_t names = layout->width < layout->tight_width ? MIN(ROOMY_TEXT, layout->width * 2 / 3) : 0;
    size_t most = table->terminal.width ? MIN(layout->width - names, DEEPEST_INDENT) : DEEPEST_INDENT;
    if (depth * layout->step < most || !depth) {
        text_repeat(line, " ", depth * layout->step);
    } else {
        struct short_text label;
        snprintf(label.text, sizeof label.text, "[%zu]", depth);
        text_format(line, "%*s ", (int)MAX(most, DEPTH_LABEL) - 1, label.text);
    }
    return line->count - start;
}

static size_t room_for(const struct table_writer *table, const struct layout *layout, size_t indent)
{
    if (!layout->is_text)
        return SIZE_MAX; /* a number is never cut */
    return table->terminal.width ? layout->width - MIN(indent, layout->width - 1) : table->longest_name;
}

static void add_cell(struct table_writer *table, const struct layout *layout, const struct cell *cell,
                     bool is_heading)
{
    struct text *line = &table->base.line;
    size_t natural = display_width(cell->text);
    size_t indent = add_indent(table, layout, cell->depth);
    size_t room = room_for(table, layout, indent);
    text_repeat(line, " ", layout->is_text ? 0 : layout->width - MIN(natural, layout->width));
    size_t used = indent + text_add_fitted(line, cell->text, room, table->terminal.unicode);
    text_repeat(line, " ", layout->is_text ? layout->width - MIN(used, layout->width) : 0);
    if (layout->bar) {
        bool coloured = table->terminal.colour && !is_heading;
        text_add(line, coloured ? " \033[36m" : " ");
        text_add_bar(line, cell->number, layout->bar, table->terminal.unicode);
        text_add(line, coloured ? "\033[0m" : "");
    }
    text_repeat(line, " ", GAP);
}

static struct error *write_row(struct table_writer *table, const struct cell *cells, bool is_heading)
{
    for (size_t i = 0; i < table->base.column_count; i++)
        if (!table->layouts[i].hidden)
            add_cell(table, &table->layouts[i], &cells[i], is_heading);
    return write_line(table, is_heading ? "\033[1m" : NULL);
}

static struct error *write_headings(struct table_writer *table)
{
    size_t count = table->base.column_count;
    AUTO_FREE struct cell *upper = xcalloc(count, sizeof *upper);
    AUTO_FREE struct cell *lower = xmemdup(table->cells.items, count * sizeof *lower);
    bool two_lines = false;
    for (size_t i = 0; i < count; i++) {
        size_t at = table->layouts[i].heading_break;
        upper[i].text = (struct span){lower[i].text.text, at ? at - 1 : 0};
        lower[i].text = (struct span){lower[i].text.text + at, lower[i].text.length - at};
        two_lines |= at && !table->layouts[i].hidden;
    }
    if (two_lines)
        TRY(write_row(table, upper, true));
    return write_row(table, lower, true);
}

/* A row that cannot fit is shown with one column to a line. */
static struct error *write_record(struct table_writer *table, const struct cell *cells)
{
    const struct cell *headings = table->cells.items;
    size_t label = 0;
    for (size_t i = 0; i < table->base.column_count; i++)
        label = MIN(MAX(label, display_width(headings[i].text)), table->terminal.width / 2);
    for (size_t i = 0; i < table->base.column_count; i++) {
        add_cell(table, &(struct layout){.width = label, .is_text = true}, &headings[i], false);
        size_t room = table->terminal.width - MIN(label + GAP, table->terminal.width - 1);
        text_add_fitted(&table->base.line, cells[i].text, table->layouts[i].is_text ? room : SIZE_MAX,
                        table->terminal.unicode);
        TRY(write_line(table, NULL));
    }
    return write_line(table, NULL);
}

/* The first row of cells holds the headings, and stays. */
static struct error *write_held_rows(struct table_writer *table)
{
    size_t count = table->base.column_count;
    if (!table->laid_out) {
        table->as_records = !fit_table(table->base.columns, table->layouts, count, table->terminal.width);
        bool shortens = !table->terminal.width && !table->terminal.whole_text;
        table->longest_name = shortens ? shorten_for_file(table->layouts, count) : SIZE_MAX;
        table->laid_out = true;
        if (!table->as_records)
            TRY(write_headings(table));
    }
    for (size_t first = count; first < table->cells.count; first += count)
        TRY(table->as_records ? write_record(table, table->cells.items + first)
                              : write_row(table, table->cells.items + first, false));
    table->cells.count = 0;
    arena_free(&table->texts);
    return NULL;
}

static void hold(struct table_writer *table, size_t column, struct value value, size_t depth)
{
    struct text *scratch = &table->base.line;
    struct layout *layout = &table->layouts[column];
    text_add_cell(scratch, value,
                  table->cells.count < table->base.column_count ? STYLE_PLAIN
                                                                : table->base.columns[column].style);
    struct span text = {arena_text(&table->texts, (struct span){scratch->items, scratch->count}),
                        scratch->count};
    scratch->count = 0;
    vec_push(&table->cells, (struct cell){text, value.type == VALUE_REAL ? value.real : 0, depth});
    if (table->laid_out)
        return;
    size_t width = display_width(text);
    if (table->cells.count > table->base.column_count)
        layout->value_width = MAX(layout->value_width, width);
    layout->tight_width = MAX(layout->tight_width, MIN(depth, DEEPEST_INDENT) + width);
    size_t indent = MIN(depth * INDENT_STEP, DEEPEST_INDENT);
    layout->roomy_width = MAX(layout->roomy_width, indent + width);
    layout->deepest_indent = MAX(layout->deepest_indent, indent);
}

static void hold_headings(struct table_writer *table)
{
    for (size_t i = 0; i < table->base.column_count; i++)
        hold(table, i, text_value(table->base.columns[i].name), 0);
}

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    struct table_writer *table = (struct table_writer *)sink;
    table->base.columns = columns;
    table->base.column_count = count;
    table->laid_out = table->as_records = table->is_sparse = false;
    free(table->layouts);
    table->layouts = xcalloc(count, sizeof *table->layouts);
    if (table->base.results++)
        TRY(write_line(table, NULL));
    if (title) {
        AUTO_TEXT printable = {0};
        text_add_printable(&printable, span_of(title));
        text_add_fitted(&table->base.line, (struct span){printable.items, printable.count},
                        table->terminal.width ? table->terminal.width : SIZE_MAX, table->terminal.unicode);
        TRY(write_line(table, "\033[1;4m"));
    }
    hold_headings(table);
    return NULL;
}

static struct error *write_prose(struct table_writer *table, struct value lines)
{
    AUTO_FREE char *terminated = xstrndup(lines.text.text, lines.text.length);
    AUTO_TEXT wrapped = {0};
    text_add_wrapped(&wrapped, terminated, table->terminal.width);
    output_write(table->base.output, wrapped.items, wrapped.count);
    table->laid_out = true;
    return output_check(table->base.output);
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct table_writer *table = (struct table_writer *)sink;
    const struct column *columns = table->base.columns;
    if (columns[0].style == STYLE_PROSE)
        return write_prose(table, values[0]);
    if (!table->cells.count)
        hold_headings(table);
    for (size_t i = 0; i < table->base.column_count; i++) {
        size_t depth = i && columns[i - 1].style == STYLE_DEPTH ? (size_t)values[i - 1].integer : 0;
        hold(table, i, values[i], depth);
        bool is_blank = values[i].type == VALUE_TEXT && !values[i].text.length;
        table->is_sparse |= is_blank && columns[i].dispensable;
        table->layouts[i].has_values |= values[i].type != VALUE_NULL && !is_blank;
        table->layouts[i].is_text |= !table->laid_out && values[i].type >= VALUE_TEXT && !is_blank;
    }
    table->base.rows++;
    size_t most_rows = table->is_sparse ? SPARSE_ROWS_TO_MEASURE : ROWS_TO_MEASURE;
    return table->cells.count > most_rows * table->base.column_count ? write_held_rows(table) : NULL;
}

static struct error *end(struct row_sink *sink)
{
    struct table_writer *table = (struct table_writer *)sink;
    TRY(write_held_rows(table));
    /* Notes go to standard error, and belong after the table on a shared terminal. */
    output_flush(table->base.output);
    return output_check(table->base.output);
}

static void close_table(struct row_writer *base, bool complete)
{
    (void)complete;
    struct table_writer *table = (struct table_writer *)base;
    free(table->layouts);
    vec_free(&table->cells);
    arena_free(&table->texts);
}

struct row_writer *table_writer_create(struct output *output, struct terminal terminal)
{
    struct table_writer *table = xcalloc(1, sizeof *table);
    table->base =
        (struct row_writer){.sink = {begin, row, end, true}, .output = output, .close = close_table};
    table->terminal = terminal;
    return &table->base;
}
