#include "store/sql/view_sql.h"

#include <inttypes.h>

#include "model/columns.h"
#include "store/schema.h"

#define CREATE_VIEW "CREATE VIEW "
#define PLACE_OF_COLUMNS "{columns}"
/* It works out the columns that all views of samples share, which then have them by name. */
#define SAMPLE_ROWS "_sample_rows"

extern const char view_sources[];

static const char *private_name(enum table table, size_t offset)
{
    const struct stored_column *column = stored_table(table)->columns;
    while (column->offset != offset)
        column++;
    return column->name;
}

static void add_bits(struct text *sql, const struct column_info *column, const char *field)
{
    if (column->valid)
        text_format(sql, "CASE WHEN ibs_valid & %u THEN ", column->valid);
    text_format(sql, "%s%s", column->zero_is_null ? "nullif(" : "", field);
    if (column->shift)
        text_format(sql, " >> %u", column->shift);
    text_format(sql, " & %#" PRIx64 "%s%s", (UINT64_C(1) << column->width) - 1,
                column->zero_is_null ? ", 0)" : "", column->valid ? " END" : "");
}

static void add_derived(struct text *sql, const struct column_info *column)
{
    size_t index = field_of_column(column);
    const char *field = index < SAMPLE_FIELDS
                            ? private_name(TABLE_SAMPLES, index * sizeof(uint64_t))
                            : private_name(TABLE_FETCHES, (index - SAMPLE_FIELDS) * sizeof(uint64_t));
    if (column->member.size)
        text_format(sql, "(SELECT %s FROM %s WHERE id = base + %s)",
                    private_name(column->table, column->member.offset), stored_table(column->table)->name,
                    field);
    else if (column->width)
        add_bits(sql, column, field);
    else
        text_add(sql, field);
}

static void add_columns(struct text *sql, enum view view, bool is_sample_rows)
{
    bool is_of_samples = view_column(view, 0) == view_column(VIEW_SAMPLES, 0);
    const struct column_info *column;
    for (size_t i = 0; (column = view_column(view, i)); i++) {
        AUTO_TEXT value = {0};
        if (is_of_samples && !is_sample_rows && column == find_column(VIEW_SAMPLES, column->name))
            text_add(&value, column->name);
        else if (is_of_samples && !column->sql)
            add_derived(&value, column);
        else
            text_add(&value, column->sql ?: column->name);
        bool is_plain = same_text(text_string(&value), column->name);
        text_format(sql, "%s\n    %s%s%s", i ? "," : "", text_string(&value), is_plain ? "" : " AS ",
                    is_plain ? "" : column->name);
    }
}

/* VIEW_SAMPLES for SAMPLE_ROWS too. */
static enum view view_named(struct span name)
{
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (span_is(name, view_name(view)))
            return view;
    return VIEW_SAMPLES;
}

void add_view_sql(struct text *sql)
{
    const char *rest = strstr(view_sources, "\n" CREATE_VIEW);
    for (const char *place; (place = strstr(rest, " " PLACE_OF_COLUMNS));
         rest = place + strlen(" " PLACE_OF_COLUMNS)) {
        const char *name = place;
        while (!starts_with(name, CREATE_VIEW))
            name--;
        struct span view = {name + strlen(CREATE_VIEW), strcspn(name + strlen(CREATE_VIEW), " ")};
        text_add_bytes(sql, rest, (size_t)(place - rest));
        add_columns(sql, view_named(view), span_is(view, SAMPLE_ROWS));
    }
    text_add(sql, rest);
}
