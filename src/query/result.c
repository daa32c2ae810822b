#include "query/result.h"

struct result result_for(const struct question *question, struct row_sink *sink)
{
    return (struct result){
        .question = question, .sink = sink, .if_empty = IF_NO_ROWS("nothing_matches", "Nothing matches.")};
}

void result_add_column(struct result *result, const char *name, enum column_style style, unsigned dispensable)
{
    vec_push(&result->columns, (struct column){name, style, dispensable});
}

void result_add_columns(struct result *result, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_push(&result->columns, columns[i]);
}

void result_begin(struct result *result, const char *title)
{
    result->basis = result->question->for_people ? NULL : result->basis;
    if (result->basis)
        result_add_column(result, "basis", STYLE_PLAIN, 0);
    result->error = result->sink->begin(result->sink, title, result->columns.items, result->columns.count);
    result->begun = !result->error;
}

void result_add(struct result *result, struct value value)
{
    vec_push(&result->values, value);
}

void result_add_word(struct result *result, enum column_type type, uint64_t word)
{
    struct value value = value_of_word(&result->question->session->texts, type, word, &result->scratch);
    if (value.type == VALUE_TEXT && !is_plain_word(word))
        value.text.text = arena_text(&result->texts, value.text);
    result_add(result, value);
}

void result_add_values(struct result *result, const struct value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        result_add(result, values[i]);
}

void result_send(struct result *result)
{
    if (result->basis)
        result_add(result, text_value(result->basis));
    if (!result->error)
        result->error = result->sink->row(result->sink, result->values.items);
    result->values.count = 0;
    if (result->texts.blocks.count > 1)
        arena_free(&result->texts);
    result->rows++;
}

void note_rows_cut(const struct monitor *monitor, size_t shown, size_t available)
{
    monitor_tell(monitor, NOTE("rows_cut", COUNTED("shown", shown), COUNTED("available", available)),
                 "%s of %s rows; --limit 0 shows all.", with_commas((int64_t)shown).text,
                 with_commas((int64_t)available).text);
}

struct error *result_end(struct result *result, size_t available)
{
    struct error *error = error_first(result->error, result->begun ? result->sink->end(result->sink) : NULL);
    if (!error && result->rows < available)
        note_rows_cut(result->question->monitor, result->rows, available);
    else if (!error && !result->rows)
        monitor_tell(result->question->monitor, result->if_empty, "%s", result->if_empty.text);
    vec_free(&result->columns);
    vec_free(&result->values);
    arena_free(&result->texts);
    vec_free(&result->scratch);
    return error;
}

struct ordering {
    rank_order order;
    const void *context;
};

static int compare_ids(const void *a, const void *b, void *argument)
{
    const struct ordering *ordering = argument;
    return ordering->order(ordering->context, *(const uint32_t *)a, *(const uint32_t *)b);
}

/* With a limit, most ids lose one comparison against the last that is kept, and are never sorted. */
size_t rank(struct ranking *ids, size_t limit, rank_order order, const void *context)
{
    struct ordering ordering = {order, context};
    size_t available = ids->count;
    size_t kept = 0;
    bool has_bar = false;
    for (size_t i = 0; i < available; i++) {
        if (has_bar && order(context, ids->items[i], ids->items[limit - 1]) > 0)
            continue;
        ids->items[kept++] = ids->items[i];
        if (limit && kept / 2 > limit) {
            qsort_r(ids->items, kept, sizeof *ids->items, compare_ids, &ordering);
            kept = limit;
            has_bar = true;
        }
    }
    if (kept)
        qsort_r(ids->items, kept, sizeof *ids->items, compare_ids, &ordering);
    ids->count = limit ? MIN(kept, limit) : kept;
    return available;
}

size_t rank_all(struct ranking *ids, size_t count, size_t limit, rank_order order, const void *context)
{
    ids->count = 0;
    for (size_t id = 1; id <= count; id++)
        vec_push(ids, (uint32_t)id);
    return rank(ids, limit, order, context);
}

struct error *show_prose(const char *title, struct text *lines, struct row_sink *sink)
{
    static const struct column column = {"", STYLE_PROSE, 0};
    if (!lines->count)
        return NULL;
    TRY(sink->begin(sink, title, &column, 1));
    struct value value = text_value(text_string(lines));
    TRY(sink->row(sink, &value));
    return sink->end(sink);
}
