#include "export/page/kept_rows.h"

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct kept_rows *rows = (struct kept_rows *)sink;
    for (size_t i = rows->columns.count; i < count; i++) {
        struct column column = columns[i];
        column.name = arena_text(&rows->texts, span_of(column.name));
        vec_push(&rows->columns, column);
    }
    return NULL;
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct kept_rows *rows = (struct kept_rows *)sink;
    for (size_t i = 0; i < rows->columns.count; i++) {
        struct value value = values[i];
        if (value.type == VALUE_TEXT || value.type == VALUE_BLOB)
            value.text.text = arena_text(&rows->texts, value.text);
        vec_push(&rows->values, value);
    }
    rows->count++;
    return NULL;
}

static struct error *end(struct row_sink *sink)
{
    (void)sink;
    return NULL;
}

void kept_rows_init(struct kept_rows *rows)
{
    *rows = (struct kept_rows){.sink = {begin, row, end, false}};
}

void kept_rows_free(struct kept_rows *rows)
{
    vec_free(&rows->columns);
    vec_free(&rows->values);
    arena_free(&rows->texts);
}

const struct value *kept_row(const struct kept_rows *rows, size_t index)
{
    return rows->values.items + index * rows->columns.count;
}

struct error *kept_rows_send(const struct kept_rows *rows, struct row_sink *sink)
{
    TRY(sink->begin(sink, NULL, rows->columns.items, rows->columns.count));
    for (size_t i = 0; i < rows->count; i++)
        TRY(sink->row(sink, kept_row(rows, i)));
    return sink->end(sink);
}

struct value kept_value(const struct kept_rows *rows, size_t index, const char *column)
{
    for (size_t i = 0; i < rows->columns.count; i++)
        if (strcmp(rows->columns.items[i].name, column) == 0)
            return kept_row(rows, index)[i];
    return null_value();
}
