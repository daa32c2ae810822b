#include "store/chunks/sample_reader.h"

#include "store/chunks/columns.h"

enum { OF_SAMPLES, OF_FETCHES, OF_BLOCKS, OF_WAITS, PARTS };

static const struct {
    enum table table;
    size_t first_field;
} parts[PARTS] = {{TABLE_SAMPLES, 0},
                  {TABLE_FETCHES, SAMPLE_FIELDS},
                  {TABLE_BLOCK_USES, FETCH_FIELDS_END},
                  {TABLE_WAITS, BLOCK_FIELDS_END}};

/* The two lists of a branch stack lie in `lists`, each ending with a NUL. */
struct sample_reader {
    const struct recording_row *recording;
    uint64_t fields;
    size_t batch;
    struct column_reader parts[PARTS];
    uint32_t all_rows[BATCH_ROWS];
    uint64_t ids[BATCH_ROWS];
    VEC(struct branch_stack_row) branch_stacks;
    VEC(uint32_t) listed_rows;
    struct text lists;
    VEC(uint64_t) numbers;
};

static size_t field_of(size_t part, size_t column)
{
    const struct stored_table *table = stored_table(parts[part].table);
    return column < table->column_count
               ? parts[part].first_field + table->columns[column].offset / sizeof(uint64_t)
               : FIELD_COUNT;
}

struct sample_reader *sample_reader_create(struct database *database, const struct recording_row *recording,
                                           uint64_t fields)
{
    struct sample_reader *reader = xcalloc(1, sizeof *reader);
    reader->recording = recording;
    reader->fields = fields;
    for (size_t part = 0; part < PARTS; part++) {
        reader->parts[part] =
            (struct column_reader){database, recording_base(recording->id), .table = parts[part].table};
        for (size_t column = 0; column < MAX_STORED_COLUMNS; column++)
            reader->parts[part].wanted |= (uint32_t)(fields >> field_of(part, column) & 1) << column;
    }
    for (uint32_t row = 0; row < MIN(recording->samples, BATCH_ROWS); row++)
        reader->all_rows[row] = row;
    return reader;
}

void sample_reader_destroy(struct sample_reader **reader)
{
    struct sample_reader *gone = *reader;
    if (!gone)
        return;
    for (size_t part = 0; part < PARTS; part++)
        column_reader_free(&gone->parts[part]);
    vec_free(&gone->branch_stacks);
    vec_free(&gone->listed_rows);
    vec_free(&gone->lists);
    vec_free(&gone->numbers);
    free(gone);
    *reader = NULL;
}

struct error *sample_reader_bounds(struct sample_reader *reader, size_t batch, size_t field,
                                   uint64_t bounds[2])
{
    size_t column = 0;
    while (field_of(OF_SAMPLES, column) != field)
        column++;
    return columns_bounds(&reader->parts[OF_SAMPLES], batch, column, bounds);
}

static struct error *fetch_branch_stacks(struct sample_reader *reader)
{
    long long first = reader->parts->base + (long long)reader->batch * BATCH_ROWS + 1;
    reader->branch_stacks.count = reader->listed_rows.count = reader->lists.count = 0;
    vec_extend(&reader->branch_stacks, BATCH_ROWS);
    struct select rows = select_columns(reader->parts->database, TABLE_BRANCH_STACKS, UINT32_MAX, first,
                                        first + BATCH_ROWS - 1);
    while (select_next(&rows)) {
        uint32_t row = (uint32_t)((uint64_t)select_integer(&rows, 0) - (uint64_t)first) % BATCH_ROWS;
        reader->branch_stacks.items[row].hw_index =
            select_cell(&rows, 1, stored_table(TABLE_BRANCH_STACKS)->columns);
        vec_push(&reader->listed_rows, row);
        for (int column = 2; column <= 3; column++) {
            const char *list = select_text(&rows, column);
            text_add_bytes(&reader->lists, list ? list : "[]", strlen(list ? list : "[]") + 1);
        }
    }
    return select_end(&rows);
}

struct error *sample_reader_fetch(struct sample_reader *reader, size_t batch)
{
    reader->batch = batch;
    for (size_t part = 0; part < PARTS; part++)
        TRY(columns_fetch(&reader->parts[part], batch));
    return reader->fields & FIELD_BIT(FIELD_BRANCH_STACK) ? fetch_branch_stacks(reader) : NULL;
}

/* Reads "[1,-2]" and its NUL. Returns what follows, or NULL if it is malformed. There is room for the
 * numbers. */
static const char *read_list(struct sample_reader *reader, const char *at, const uint64_t **numbers,
                             size_t *count)
{
    uint64_t *start = reader->numbers.items + reader->numbers.count;
    uint64_t *out = start;
    if (at[0] == '[' && at[1] == ']')
        at++;
    while (*at == (out == start ? '[' : ',')) {
        bool negative = *++at == '-';
        const char *digits = at += negative;
        uint64_t number = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            number = number * 10 + (uint64_t)(*at - '0');
        if (at == digits)
            return NULL;
        *out++ = negative ? -number : number;
    }
    *numbers = start;
    reader->numbers.count += *count = (size_t)(out - start);
    return at[0] == ']' && !at[1] ? at + 2 : NULL;
}

static struct error *unpack_branch_stacks(struct sample_reader *reader)
{
    reader->numbers.count = 0;
    vec_reserve(&reader->numbers, reader->lists.count / 2 + 1); /* only the part that is used takes memory */
    const char *at = reader->lists.items;
    vec_each (row, &reader->listed_rows) {
        struct branch_stack_row *stack = &reader->branch_stacks.items[*row];
        at = read_list(reader, at, &stack->counters, &stack->counter_count);
        at = at ? read_list(reader, at, &stack->entries, &stack->entry_count) : NULL;
        if (!at)
            return database_damaged(reader->parts->database, "a branch stack is malformed");
    }
    return NULL;
}

struct error *sample_reader_unpack(struct sample_reader *reader, struct batch *batch)
{
    size_t first = reader->batch * BATCH_ROWS;
    *batch = (struct batch){.rows = reader->all_rows,
                            .count = MIN(reader->recording->samples - first, BATCH_ROWS),
                            .branch_stacks = reader->branch_stacks.items,
                            .position = reader->recording->import_order << 32 | (first + 1),
                            .fields[FIELD_ID] = reader->ids};
    for (size_t part = 0; part < PARTS; part++) {
        TRY(columns_unpack(&reader->parts[part]));
        for (uint32_t left = reader->parts[part].wanted; left; left &= left - 1)
            batch->fields[field_of(part, (size_t)__builtin_ctz(left))] =
                reader->parts[part].values[__builtin_ctz(left)];
    }
    batch->fields[FIELD_INSTRUCTION] = batch->fields[FIELD(code)];
    if (reader->parts[OF_SAMPLES].wanted && reader->parts[OF_SAMPLES].count != batch->count)
        return database_damaged(reader->parts->database, "samples are missing");
    for (size_t row = 0; reader->fields & FIELD_BIT(FIELD_ID) && row < batch->count; row++)
        reader->ids[row] = first + row + 1;
    return reader->fields & FIELD_BIT(FIELD_BRANCH_STACK) ? unpack_branch_stacks(reader) : NULL;
}
