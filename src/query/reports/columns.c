#include "query/reports/columns.h"

#include "model/columns.h"

static struct error *list_column(const char *view, const struct column_info *column, struct row_sink *sink)
{
    struct value values[] = {text_value(view),
                             text_value(column->name),
                             text_value(column->type == COLUMN_TEXT   ? "text"
                                        : column->type == COLUMN_REAL ? "real"
                                                                      : "integer"),
                             text_value(column->unit),
                             text_value(view ? NULL : column->aliases),
                             text_value(column->meaning)};
    return sink->row(sink, values);
}

static struct error *list_views(const char *wanted, struct row_sink *sink)
{
    const struct column_info *column;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        for (size_t i = 0;
             (!wanted || strcmp(wanted, view_name(view)) == 0) && (column = view_column(view, i)); i++)
            TRY(list_column(view_name(view), column, sink));
    for (size_t i = 0; same_text(wanted, "keys") && (column = key_at(i)); i++)
        TRY(list_column(NULL, column, sink));
    return NULL;
}

struct error *list_columns(const char *view, struct row_sink *sink)
{
    static const struct column columns[] = {{"view", STYLE_PLAIN, IF_EMPTY}, {"column", STYLE_PLAIN, 0},
                                            {"type", STYLE_PLAIN, 3},        {"unit", STYLE_PLAIN, 2},
                                            {"aliases", STYLE_PLAIN, 1},     {"meaning", STYLE_PLAIN, 0}};
    AUTO_TEXT names = {0};
    for (enum view known = 0; known < VIEW_COUNT; known++)
        text_add_item(&names, " ", view_name(known));
    if (view && strcmp(view, "keys") != 0 && !has_word(text_string(&names), view))
        return usage_error("there is no view '%s'. Name `keys` or one of: %s", view, text_string(&names));
    TRY(sink->begin(sink, NULL, columns, LENGTH(columns)));
    struct error *error = list_views(view, sink);
    return error_first(error, sink->end(sink));
}
