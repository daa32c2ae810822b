#include "export/fleet/field.h"

#include "base/text.h"
#include "store/format.h"

void batch_add_field(struct batch *batch, const char *name, bool is_text, bool is_coded)
{
    vec_push(&batch->fields,
             (struct field){.name = xstrdup(name), .is_text = is_text, .is_coded = is_coded || is_text});
}

static void grow(struct batch *batch)
{
    batch->capacity = batch->rows + batch->rows / 2;
    vec_each (field, &batch->fields) {
        if (field->is_coded) {
            field->codes = xrealloc(field->codes, batch->capacity, sizeof *field->codes);
        } else {
            field->integers = xrealloc(field->integers, batch->capacity, sizeof *field->integers);
            field->is_present = xrealloc(field->is_present, batch->capacity, sizeof *field->is_present);
        }
    }
}

size_t batch_add_rows(struct batch *batch, size_t count)
{
    batch->rows += count;
    if (batch->rows > batch->capacity)
        grow(batch);
    return batch->rows - count;
}

struct field *batch_find(const struct batch *batch, const char *name)
{
    vec_each (field, &batch->fields)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

void batch_clear(struct batch *batch)
{
    batch->rows = 0;
    vec_each (field, &batch->fields) {
        interner_free(&field->distinct_integers);
        string_pool_free(&field->pool);
        vec_free(&field->distinct_texts);
    }
}

void batch_free(struct batch *batch)
{
    batch_clear(batch);
    vec_each (field, &batch->fields) {
        free(field->name);
        free(field->integers);
        free(field->is_present);
        free(field->codes);
    }
    vec_free(&batch->fields);
}

static bool is_ascii(struct span text)
{
    unsigned bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.text[i];
    return bits < 0x80;
}

static uint32_t code_of_text(struct field *field, struct span text)
{
    AUTO_TEXT repaired = {0};
    if (!is_ascii(text)) {
        text_add_repaired(&repaired, text);
        text = span_of(text_string(&repaired));
    }
    uint32_t code = string_pool_add(&field->pool, text);
    if (code > field->distinct_texts.count)
        vec_push(&field->distinct_texts, string_pool_text(&field->pool, code));
    return code;
}

void field_set_text(struct field *field, size_t row, const char *text)
{
    field->codes[row] = text ? code_of_text(field, span_of(text)) : 0;
}

void fail_as_damaged(struct select *query, const char *cause)
{
    if (!query->error)
        query->error = format_damaged(query->database->path, cause);
}

void field_copy(struct field *field, size_t row, struct select *from, int column)
{
    sqlite3_value *cell = sqlite3_column_value(from->statement, column);
    int type = sqlite3_value_type(cell);
    if (type != SQLITE_NULL && type != (field->is_text ? SQLITE_TEXT : SQLITE_INTEGER)) {
        AUTO_FREE char *cause = xformat("a value of %s has the wrong type", field->name);
        fail_as_damaged(from, cause);
    }
    int64_t integer = type == SQLITE_INTEGER ? sqlite3_value_int64(cell) : 0;
    if (!field->is_coded)
        field_set_integer(field, row, integer, type == SQLITE_INTEGER);
    else if (field->is_text)
        field_set_text(field, row, select_text(from, column));
    else
        field->codes[row] =
            type == SQLITE_INTEGER ? intern(&field->distinct_integers, int64_t, &integer, NULL) : 0;
}

struct parquet_values field_values(const struct field *field, size_t rows)
{
    if (!field->is_coded)
        return (struct parquet_values){rows, .is_present = field->is_present, .integers = field->integers};
    if (field->is_text)
        return (struct parquet_values){rows, .codes = field->codes, .texts = field->distinct_texts.items,
                                       .entries = field->distinct_texts.count};
    const void *integers = field->distinct_integers.items;
    return (struct parquet_values){rows, .codes = field->codes, .integers = integers,
                                   .entries = field->distinct_integers.count};
}

bool column_is_text(const struct select *query, int column)
{
    /* SQLite declares no type for an expression, and a file's types must not depend on its rows. */
    static const char text_expressions[] = "data_symbol data_member symbol file origin";
    const char *declared = sqlite3_column_decltype(query->statement, column);
    return declared ? strcmp(declared, "TEXT") == 0
                    : has_word(text_expressions, sqlite3_column_name(query->statement, column));
}
