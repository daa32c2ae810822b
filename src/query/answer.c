#include "query/answer.h"

static const char *keep_text(struct answer *answer, const char *text)
{
    return text ? arena_text(&answer->texts, span_of(text)) : NULL;
}

static struct error *keep_columns(struct row_sink *sink, const char *title, const struct column *columns,
                                  size_t count)
{
    (void)title;
    struct answer *answer = (struct answer *)sink;
    for (size_t i = 0; i < count; i++)
        vec_push(&answer->columns, (struct column){keep_text(answer, columns[i].name), columns[i].style,
                                                   columns[i].dispensable});
    return NULL;
}

static struct error *keep_row(struct row_sink *sink, const struct value *values)
{
    struct answer *answer = (struct answer *)sink;
    for (size_t i = 0; i < answer->columns.count; i++) {
        struct value value = values[i];
        if (value.type == VALUE_TEXT || value.type == VALUE_BLOB)
            value.text.text = arena_text(&answer->texts, value.text);
        vec_push(&answer->values, value);
    }
    answer->rows++;
    return NULL;
}

static struct error *end_rows(struct row_sink *sink)
{
    (void)sink;
    return NULL;
}

void answer_init(struct answer *answer)
{
    *answer = (struct answer){.sink = {keep_columns, keep_row, end_rows, false}};
}

void answer_add_note(struct answer *answer, const struct note *note)
{
    struct note kept = *note;
    kept.text = keep_text(answer, note->text);
    for (size_t i = 0; i < LENGTH(kept.values); i++)
        kept.values[i].text = keep_text(answer, kept.values[i].text);
    vec_push(&answer->notes, kept);
}

void answer_free(struct answer *answer)
{
    vec_free(&answer->columns);
    vec_free(&answer->values);
    vec_free(&answer->notes);
    error_free(answer->error);
    arena_free(&answer->texts);
    answer_init(answer);
}

const struct value *answer_row(const struct answer *answer, size_t row)
{
    return answer->values.items + row * answer->columns.count;
}

struct value answer_value(const struct answer *answer, size_t row, const char *column)
{
    for (size_t i = 0; i < answer->columns.count; i++)
        if (strcmp(answer->columns.items[i].name, column) == 0)
            return answer_row(answer, row)[i];
    return null_value();
}

void answer_drop_empty_columns(struct answer *answer)
{
    size_t width = answer->columns.count;
    AUTO_FREE bool *is_used = xcalloc(width, sizeof *is_used);
    for (size_t i = 0; i < answer->rows * width; i++)
        is_used[i % width] |= answer->values.items[i].type != VALUE_NULL;
    answer->columns.count = answer->values.count = 0;
    for (size_t i = 0; i < width; i++)
        if (is_used[i])
            answer->columns.items[answer->columns.count++] = answer->columns.items[i];
    for (size_t i = 0; i < answer->rows * width; i++)
        if (is_used[i % width])
            answer->values.items[answer->values.count++] = answer->values.items[i];
}

struct error *answer_send(const struct answer *answer, struct row_sink *sink)
{
    if (!answer->columns.count)
        return NULL;
    TRY(sink->begin(sink, NULL, answer->columns.items, answer->columns.count));
    for (size_t row = 0; row < answer->rows; row++)
        TRY(sink->row(sink, answer_row(answer, row)));
    return sink->end(sink);
}
