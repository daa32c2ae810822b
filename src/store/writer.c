#include "store/writer.h"

#include "store/chunks/columns.h"
#include "store/write_queue.h"

enum { BATCH_TEXT_BYTES = 256 << 10, LONGEST_LIST_ITEM = 22 };

/* The packed columns of the rows that will be a table's next chunks. */
struct pending_chunks {
    size_t batch, count;
    uint64_t *values[MAX_STORED_COLUMNS];
};

struct writer {
    long long base;
    struct write_queue queue;
    struct row_batch *filling[TABLE_COUNT];
    uint32_t text_columns[TABLE_COUNT];
    struct pending_chunks pending[TABLE_COUNT];
    struct packing packing;
    struct text scratch;
};

struct error *writer_create(struct database *database, uint32_t recording_id, struct writer **writer)
{
    struct writer *created = *writer = xcalloc(1, sizeof **writer);
    created->base = recording_base(recording_id);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        for (size_t i = 0; i < stored_table(table)->column_count; i++)
            created->text_columns[table] |= (uint32_t)(stored_table(table)->columns[i].type != CELL_INTEGER)
                                            << i;
    return write_queue_start(&created->queue, database);
}

static void store_chunks(struct writer *writer, enum table table)
{
    struct pending_chunks *pending = &writer->pending[table];
    for (uint32_t left = pending->count ? packed_columns(table) : 0; left; left &= left - 1) {
        size_t column = (size_t)__builtin_ctz(left);
        struct stored_chunk chunk = pack_chunk(&writer->packing, pending->values[column], pending->count,
                                               null_of(&stored_table(table)->columns[column]));
        store_row(writer, TABLE_CHUNKS, chunk_id(table, pending->batch, column), &chunk);
    }
    pending->count = 0;
}

/* Copies one column of some rows to its place in the chunk. Ids that have no row are NULL there. */
static void gather_column(struct writer *writer, const struct row_batch *batch, size_t first, size_t end,
                          size_t index)
{
    struct pending_chunks *pending = &writer->pending[batch->table];
    const struct stored_column column = batch->stored->columns[index];
    if (!pending->values[index])
        pending->values[index] = xmalloc(BATCH_ROWS * sizeof(uint64_t));
    uint64_t *values = pending->values[index];
    size_t row_size = batch->stored->row_size;
    size_t at = pending->count;
    bool has_gaps = (uint32_t)(batch->ids[end - 1] - 1) % BATCH_ROWS != at + (end - 1 - first);
    if (!has_gaps && column.size == sizeof *values) {
        for (size_t row = first; row < end; row++)
            memcpy(&values[at++], batch->rows + row * row_size + column.offset, sizeof *values);
        return;
    }
    for (size_t row = first; row < end; row++) {
        for (size_t place = (uint32_t)(batch->ids[row] - 1) % BATCH_ROWS; at < place;)
            values[at++] = null_of(&column);
        values[at++] = integer_in(batch->rows + row * row_size, &column);
    }
}

static void gather_chunks(struct writer *writer, const struct row_batch *batch)
{
    struct pending_chunks *pending = &writer->pending[batch->table];
    uint32_t columns = batch->stored->flags & PACKED_LATE ? 0 : packed_columns(batch->table);
    for (size_t first = 0, end = 0; columns && first < batch->count; first = end) {
        size_t number = (uint32_t)(batch->ids[first] - 1) / BATCH_ROWS;
        if (number != pending->batch)
            store_chunks(writer, batch->table);
        pending->batch = number;
        while (end < batch->count && (uint32_t)(batch->ids[end] - 1) / BATCH_ROWS == number)
            end++;
        for (uint32_t left = columns; left; left &= left - 1)
            gather_column(writer, batch, first, end, (size_t)__builtin_ctz(left));
        pending->count = (uint32_t)(batch->ids[end - 1] - 1) % BATCH_ROWS + 1;
    }
}

static void submit(struct writer *writer, enum table table)
{
    struct row_batch *batch = writer->filling[table];
    if (!batch)
        return;
    gather_chunks(writer, batch);
    writer->filling[table] = NULL;
    write_queue_submit(&writer->queue, batch);
}

static void copy_text(struct writer *writer, struct row_batch *batch, void *member, enum cell_type type)
{
    const char **text = member;
    if (!*text)
        return;
    struct span bytes = type >= CELL_SPAN_TEXT ? *(struct span *)member : span_of(*text);
    if (type == CELL_TEXT) {
        writer->scratch.count = 0;
        text_add_repaired(&writer->scratch, bytes);
        bytes = span_of(text_string(&writer->scratch));
    }
    *text = arena_text(&batch->texts, bytes);
    batch->text_bytes += bytes.length;
}

void store_row(struct writer *writer, enum table table, uint32_t id, const void *row)
{
    struct row_batch *batch = writer->filling[table];
    if (!batch || batch->count == batch->capacity || batch->text_bytes > BATCH_TEXT_BYTES) {
        submit(writer, table);
        batch = writer->filling[table] = write_queue_batch(&writer->queue, table);
    }
    char *copy = memcpy(batch->rows + batch->count * batch->stored->row_size, row, batch->stored->row_size);
    for (uint32_t left = writer->text_columns[table]; left; left &= left - 1) {
        const struct stored_column *column = &batch->stored->columns[__builtin_ctz(left)];
        copy_text(writer, batch, copy + column->offset, column->type);
    }
    if (table == TABLE_RECORDINGS)
        ((struct recording_row *)(void *)copy)->base = (uint64_t)writer->base;
    batch->ids[batch->count++] = table == TABLE_RECORDINGS ? id : writer->base + id;
}

/* A JSON array. There is room for it. */
static struct span write_list(char *start, const uint64_t *numbers, size_t count)
{
    char *out = start;
    for (size_t i = 0; i < count; i++) {
        *out++ = i ? ',' : '[';
        if (numbers[i] >> 63) /* SQLite's integers are signed */
            *out++ = '-';
        out = write_decimal(out, numbers[i] >> 63 ? -numbers[i] : numbers[i]);
    }
    *out++ = ']';
    return count ? (struct span){start, (size_t)(out - start)} : (struct span){0};
}

void store_branch_stack(struct writer *writer, uint32_t sample_id, const struct branch_stack_row *stack)
{
    vec_reserve(&writer->scratch, (stack->entry_count + stack->counter_count + 2) * LONGEST_LIST_ITEM);
    struct stored_branch_stack row = {
        stack->hw_index, .entries = write_list(writer->scratch.items, stack->entries, stack->entry_count)};
    row.counters =
        write_list(writer->scratch.items + row.entries.length, stack->counters, stack->counter_count);
    store_row(writer, TABLE_BRANCH_STACKS, sample_id, &row);
}

struct error *writer_flush(struct writer *writer)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table != TABLE_CHUNKS)
            submit(writer, table);
        store_chunks(writer, table);
    }
    submit(writer, TABLE_CHUNKS);
    TRY(write_queue_drain(&writer->queue));
    const struct stored_table *samples = stored_table(TABLE_SAMPLES); /* see format_create() */
    return schema_widen_table(writer->queue.inserter.database, samples, samples->column_count);
}

bool writer_failed(struct writer *writer)
{
    return write_queue_failed(&writer->queue);
}

void writer_destroy(struct writer **writer)
{
    struct writer *gone = *writer;
    if (!gone)
        return;
    write_queue_stop(&gone->queue);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        row_batch_free(gone->filling[table]);
        for (size_t column = 0; column < MAX_STORED_COLUMNS; column++)
            free(gone->pending[table].values[column]);
    }
    packing_free(&gone->packing);
    vec_free(&gone->scratch);
    free(gone);
    *writer = NULL;
}

void write_diagnostics(const struct diagnostics *diagnostics, struct writer *writer)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++) {
        if (!diagnostics->counts[code])
            continue;
        AUTO_FREE char *message = diagnostic_message(diagnostics, code);
        store_row(
            writer, TABLE_DIAGNOSTICS, code + 1,
            &(struct diagnostic_row){diagnostic_code(code), message, diagnostic_count(diagnostics, code)});
    }
}
