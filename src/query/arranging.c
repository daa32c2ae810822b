#include "query/arranging.h"

#include <inttypes.h>
#include <stdio.h>

#include "query/reports.h"
#include "query/result.h"

struct arranged_row {
    size_t place; /* in the report's own order */
    struct value values[];
};

static bool has_text(struct value value)
{
    return value.type == VALUE_TEXT || value.type == VALUE_BLOB;
}

/* Its text follows its values, and is terminated. */
static struct arranged_row *copy_row(const struct arranging *a, const struct value *values)
{
    size_t size = sizeof(struct arranged_row) + a->column_count * sizeof *values;
    size_t text_size = 0;
    for (size_t i = 0; i < a->column_count; i++)
        text_size += has_text(values[i]) ? values[i].text.length + 1 : 0;
    struct arranged_row *row = xcalloc(1, size + text_size);
    row->place = a->matches;
    char *text = (char *)row + size;
    for (size_t i = 0; i < a->column_count; i++) {
        row->values[i] = values[i];
        if (!has_text(values[i]))
            continue;
        row->values[i].text.text = memcpy(text, values[i].text.text, values[i].text.length);
        text += values[i].text.length + 1;
    }
    return row;
}

/* Names count, a path by its last part, and so do ids, lines and addresses. Measures do not. */
static bool cell_matches(struct value value, enum column_style style, const char *sought)
{
    bool is_hex = style == STYLE_ADDRESS || style == STYLE_OFFSET;
    if (value.type == VALUE_TEXT) {
        AUTO_FREE char *text = xstrndup(value.text.text, value.text.length);
        return strcasestr(style == STYLE_PATH ? base_name(text) : text, sought);
    }
    char digits[24] = "";
    if (value.type == VALUE_INTEGER && (is_hex || style == STYLE_PLAIN))
        snprintf(digits, sizeof digits, is_hex ? "0x%" PRIx64 : "%" PRId64, value.integer);
    return strcasestr(digits, sought);
}

static int compare_values(struct value a, struct value b, enum column_style style)
{
    if (has_text(a) && has_text(b))
        return style == STYLE_PATH ? strverscmp(base_name(a.text.text), base_name(b.text.text))
                                   : strverscmp(a.text.text, b.text.text);
    if (has_text(a) || has_text(b))
        return COMPARE(has_text(a), has_text(b));
    if (a.type != VALUE_INTEGER || b.type != VALUE_INTEGER)
        return COMPARE(real_of(a), real_of(b));
    return style == STYLE_ADDRESS || style == STYLE_OFFSET ? COMPARE((uint64_t)a.integer, (uint64_t)b.integer)
                                                           : COMPARE(a.integer, b.integer);
}

/* NULL comes last in either direction. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const struct arranging *a = context;
    const struct arranged_row *x = *(const struct arranged_row *const *)left;
    const struct arranged_row *y = *(const struct arranged_row *const *)right;
    struct value first = a->key < a->column_count ? x->values[a->key] : null_value();
    struct value second = a->key < a->column_count ? y->values[a->key] : null_value();
    int order = first.type == VALUE_NULL || second.type == VALUE_NULL
                    ? COMPARE(first.type == VALUE_NULL, second.type == VALUE_NULL)
                    : (a->question->arrangement.ascends ? 1 : -1) *
                          compare_values(first, second, a->columns[a->key].style);
    return order ?: COMPARE(x->place, y->place);
}

static void drop_rows_from(struct arranging *a, size_t count)
{
    while (a->rows.count > count)
        free(a->rows.items[--a->rows.count]);
}

static void keep_first_rows(struct arranging *a)
{
    if (!a->rows.count)
        return;
    qsort_r(a->rows.items, a->rows.count, vec_item_size(&a->rows), compare_rows, a);
    drop_rows_from(a, a->question->arrangement.limit ?: SIZE_MAX);
    a->bar = *vec_last(&a->rows);
}

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    struct arranging *a = (struct arranging *)sink;
    a->columns = columns;
    a->column_count = a->key = count;
    a->matches = 0;
    a->bar = NULL;
    for (size_t i = count; i--;)
        a->key = same_text(columns[i].name, a->question->arrangement.order_by) ? i : a->key;
    bool lists_names = !a->names.count && columns->style != STYLE_PROSE;
    for (size_t i = 0; lists_names && i < count; i++)
        text_add_item(&a->names, ", ", columns[i].name);
    a->has_key |= a->key < count;
    /* Otherwise a later result may have the column. */
    TRY(sink->for_people || a->question->report->runs_sql ? NULL : arranging_check(a));
    return a->next->begin(a->next, title, columns, count);
}

static struct error *add_row(struct row_sink *sink, const struct value *values)
{
    struct arranging *a = (struct arranging *)sink;
    if (a->columns->style == STYLE_PROSE)
        return a->next->row(a->next, values);
    const char *sought = a->question->arrangement.match;
    bool matches = !sought;
    for (size_t i = 0; !matches && i < a->column_count; i++)
        matches =
            !same_text(a->columns[i].name, "basis") && cell_matches(values[i], a->columns[i].style, sought);
    if (!matches)
        return NULL;
    vec_push(&a->rows, copy_row(a, values));
    a->matches++;
    size_t limit = a->question->arrangement.limit;
    if (a->bar && compare_rows(vec_last(&a->rows), &a->bar, a) > 0)
        drop_rows_from(a, a->rows.count - 1);
    else if (limit && a->rows.count / 2 >= limit)
        keep_first_rows(a);
    return NULL;
}

static struct error *end(struct row_sink *sink)
{
    struct arranging *a = (struct arranging *)sink;
    struct error *error = NULL;
    keep_first_rows(a);
    for (size_t i = 0; !error && i < a->rows.count; i++)
        error = a->next->row(a->next, a->rows.items[i]->values);
    error = error_first(error, a->next->end(a->next));
    if (a->rows.count < a->matches)
        note_rows_cut(a->question->monitor, a->rows.count, a->matches);
    drop_rows_from(a, 0);
    return error;
}

void arranging_init(struct arranging *arranging, const struct question *question, struct row_sink *next)
{
    *arranging = (struct arranging){{begin, add_row, end, next->for_people}, question, .next = next};
}

struct error *arranging_check(struct arranging *arranging)
{
    const char *wanted = arranging->question->arrangement.order_by;
    return !wanted || arranging->has_key || !arranging->names.count
               ? NULL
               : usage_error("--order-by: there is no column '%s'. The columns are %s", wanted,
                             text_string(&arranging->names));
}

void arranging_free(struct arranging *arranging)
{
    drop_rows_from(arranging, 0);
    vec_free(&arranging->rows);
    vec_free(&arranging->names);
}
