#include "export/parquet/view_file.h"

#include <unistd.h>

#include "export/parquet/writer.h"
#include "query/engine/view_batches.h"
#include "store/sql/user_sql.h"

/* One column of the row group that is being filled. */
struct column_buffer {
    struct column_cursor cursor;
    VEC(uint64_t) words;
};

struct view_file {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    const struct question *question;
    struct dataset *dataset;
    const struct draft *draft;
    char *stage;
    size_t group_rows;
    VEC(struct parquet_column) names;
    VEC(struct column_buffer) columns;
    struct parquet_writer *writer;
    struct texts own_texts; /* of a row group that comes by SQL, since a tracepoint's never repeat */
    /* For the column that is being written. */
    struct interner distinct;
    struct id_map codes;
    VEC(bool) is_present;
    VEC(const char *) texts;
    struct arena spelled;
    struct text scratch;
    uint64_t values[BATCH_ROWS];
};

static void find_codes(struct view_file *file, const uint64_t *words, size_t rows)
{
    interner_free(&file->distinct);
    vec_reserve(&file->codes, rows);
    uint64_t last = UNKNOWN;
    uint32_t code = 0;
    for (size_t row = 0; row < rows; last = words[row++]) {
        if (words[row] != last)
            code = words[row] == UNKNOWN ? 0 : intern(&file->distinct, uint64_t, &words[row], NULL);
        file->codes.items[row] = code;
    }
}

static void spell_texts(struct view_file *file)
{
    file->texts.count = 0;
    arena_free(&file->spelled);
    for (uint32_t code = 1; code <= file->distinct.count; code++) {
        uint64_t word = *interned(&file->distinct, uint64_t, code);
        const char *text = word_text(file->sink.row ? &file->own_texts : &file->question->session->texts,
                                     word, &file->scratch);
        vec_push(&file->texts, is_plain_word(word) ? text : arena_text(&file->spelled, span_of(text)));
    }
}

/* Text and what is looked up have few distinct values, so they get a dictionary. */
static struct parquet_values values_of(struct view_file *file, const struct column_buffer *column)
{
    const struct column_info *info = column->cursor.column;
    size_t rows = column->words.count;
    if (info->type != COLUMN_TEXT && !is_looked_up(info)) {
        vec_reserve(&file->is_present, rows);
        for (size_t row = 0; row < rows; row++)
            file->is_present.items[row] = column->words.items[row] != UNKNOWN;
        return (struct parquet_values){rows, .is_present = file->is_present.items,
                                       .integers = (const int64_t *)column->words.items};
    }
    find_codes(file, column->words.items, rows);
    if (info->type == COLUMN_TEXT)
        spell_texts(file);
    return (struct parquet_values){rows, .integers = (const void *)file->distinct.items,
                                   .codes = file->codes.items, .texts = file->texts.items,
                                   .entries = file->distinct.count};
}

static struct error *write_group(struct view_file *file, size_t least_rows)
{
    if (file->columns.items->words.count < least_rows)
        return NULL;
    vec_each (column, &file->columns) {
        struct parquet_values values = values_of(file, column);
        if (!parquet_write_column(file->writer, &values))
            return draft_failure(file->draft);
        column->words.count = 0;
    }
    texts_free(&file->own_texts);
    file->own_texts = (struct texts){0};
    return monitor_progress(file->question->monitor, file->stage,
                            (uint64_t)lseek(file->draft->descriptor, 0, SEEK_CUR), 0);
}

static struct error *take_batch(void *context, const struct batch *batch)
{
    struct view_file *file = context;
    vec_each (column, &file->columns) {
        TRY(column->cursor.tables ? NULL : column_prepare(&column->cursor, file->dataset));
        column_read(&column->cursor, batch, file->values);
        vec_reserve(&column->words, column->words.count + batch->count);
        uint64_t *out = column->words.items + column->words.count;
        column->words.count += batch->count;
        batch_each (row, batch)
            *out++ = file->values[row];
    }
    return write_group(file, file->group_rows);
}

static struct error *begin_rows(struct row_sink *sink, const char *title, const struct column *columns,
                                size_t count)
{
    (void)sink, (void)title, (void)columns, (void)count;
    return NULL;
}

static struct error *take_row(struct row_sink *sink, const struct value *values)
{
    struct view_file *file = (struct view_file *)sink;
    static const enum value_type types[] = {
        [COLUMN_INTEGER] = VALUE_INTEGER, [COLUMN_TEXT] = VALUE_TEXT, [COLUMN_REAL] = VALUE_REAL};
    struct session *session = file->question->session;
    vec_each (column, &file->columns) {
        struct value value = *values++;
        if (value.type != VALUE_NULL && value.type != types[column->cursor.column->type]) {
            AUTO_FREE char *cause = xformat("a value of %s has the wrong type", column->cursor.column->name);
            return database_damaged(session->database, cause);
        }
        file->scratch.count = 0;
        if (value.type == VALUE_TEXT) /* one malformed text makes a reader refuse the file */
            text_add_repaired(&file->scratch, value.text);
        vec_push(&column->words, value.type == VALUE_TEXT
                                     ? text_word(&file->own_texts, text_string(&file->scratch))
                                     : known_if(value.type != VALUE_NULL, (uint64_t)value.integer));
    }
    return write_group(file, file->group_rows);
}

static struct error *end_rows(struct row_sink *sink)
{
    (void)sink;
    return NULL;
}

static struct error *read_by_sql(struct view_file *file, enum view view)
{
    AUTO_TEXT names = {0};
    vec_each (column, &file->names)
        text_add_item(&names, ", ", column->name);
    AUTO_FREE char *sql = xformat("SELECT %s FROM %s WHERE recording_id = %u", text_string(&names),
                                  view_name(view), file->dataset->tables.recording->id);
    file->sink = (struct row_sink){begin_rows, take_row, end_rows, false};
    return stream_query(file->question->session->database, sql, &file->sink);
}

static void view_file_free(struct view_file *file)
{
    if (file->writer)
        parquet_writer_destroy(file->writer);
    vec_each (column, &file->columns) {
        vec_free(&column->cursor.by_id);
        vec_free(&column->words);
    }
    texts_free(&file->own_texts);
    free(file->stage);
    vec_free(&file->names);
    vec_free(&file->columns);
    interner_free(&file->distinct);
    vec_free(&file->codes);
    vec_free(&file->is_present);
    vec_free(&file->texts);
    arena_free(&file->spelled);
    vec_free(&file->scratch);
}

struct error *write_view_file(const struct selection *selection, enum view view, const struct draft *draft,
                              size_t group_rows)
{
    CLEANUP(view_file_free)
    struct view_file file = {.question = selection->question,
                             .dataset = selection->recordings.items->dataset,
                             .draft = draft,
                             .group_rows = group_rows,
                             .stage = xformat("Exporting %s", view_name(view))};
    const struct column_info *column;
    for (size_t i = 0; (column = view_column(view, i)); i++) {
        vec_push(&file.names, (struct parquet_column){column->name, column->type == COLUMN_TEXT,
                                                      column->type == COLUMN_REAL});
        vec_push(&file.columns, (struct column_buffer){.cursor.column = column});
    }
    file.writer = parquet_writer_create(draft->descriptor, file.names.items, file.names.count);
    TRY(view_has_batches(view) ? read_view(selection, view, (struct batch_taker){take_batch, &file})
                               : read_by_sql(&file, view));
    TRY(write_group(&file, 1));
    return parquet_write_footer(file.writer) ? NULL : draft_failure(draft);
}
