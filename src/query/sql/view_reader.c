#include "query/sql/view_reader.h"

#include "query/engine/view_batches.h"
#include "query/select/filters.h"

enum { STACKS_PER_PIECE = 512 };
enum verdict { UNTRIED, FAILS, PASSES };

/* Every served view starts with these two. */
static bool is_id(const struct view_plan *plan, size_t column)
{
    return !column && plan->columns.items[0] == view_column(plan->view, 0);
}

static bool is_recording(const struct column_info *column)
{
    return column->name[0] == 'r' && same_text(column->name, "recording_id");
}

struct error *source_prepare(struct view_source *source, const struct view_plan *plan)
{
    if (source->columns)
        return NULL;
    struct dataset *dataset = source->dataset;
    source->columns = xcalloc(plan->columns.count, sizeof *source->columns);
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_EVENTS)));
    source->last_id = 0;
    if (!may_have_rows(&dataset->tables, plan->view))
        return NULL;
    for (size_t i = 0; i < plan->columns.count; i++) {
        source->columns[i].column = is_recording(plan->columns.items[i]) ? NULL : plan->columns.items[i];
        TRY(source->columns[i].column ? column_prepare(&source->columns[i], dataset) : NULL);
    }
    if (plan->view != VIEW_STACK_FRAMES) {
        source->last_id = MIN(dataset->tables.recording->samples, UINT32_MAX);
        return dataset_load(dataset, dataset->tables.recording->has_inferred ? TABLE_BIT(TABLE_ACCESSES) : 0);
    }
    source->forest.keeps_locations = true;
    TRY(dataset_load(dataset, FRAME_TABLES));
    TRY(forest_add(&source->forest, dataset, NULL));
    source->last_id = source->forest.row_of_stack.count - 1;
    return NULL;
}

void source_release(struct view_source *source, const struct view_plan *plan)
{
    for (size_t i = 0; source->columns && i < plan->columns.count; i++)
        vec_free(&source->columns[i].by_id);
    free(source->columns);
    forest_free(&source->forest);
    dataset_unload(source->dataset);
    *source = (struct view_source){.dataset = source->dataset};
}

struct id_range ids_to_read(const struct view_source *source, const struct view_plan *plan,
                            const struct column_tests *tests)
{
    const struct recording_row *recording = source->dataset->tables.recording;
    int64_t first = (int64_t)public_id(recording, 1);
    int64_t last = (int64_t)public_id(recording, source->columns ? source->last_id : UINT32_MAX);
    vec_each (test, tests) {
        if ((!test->takes_values && !test->takes_null) ||
            (is_recording(plan->columns.items[test->column]) && !test_takes_number(test, recording->id)))
            return (struct id_range){1, 0};
        if (is_id(plan, test->column) && !test->takes_outside) {
            first = MAX(first, test->least);
            last = MIN(last, test->most);
        }
    }
    return first > last
               ? (struct id_range){1, 0}
               : (struct id_range){own_id(recording, (uint64_t)first), own_id(recording, (uint64_t)last)};
}

struct id_range take_pieces(struct id_range *ids, enum view view, size_t pieces)
{
    uint64_t size = view == VIEW_STACK_FRAMES ? STACKS_PER_PIECE : BATCH_ROWS;
    struct id_range taken = {ids->first, MIN(ids->last, ((ids->first - 1) / size + pieces) * size)};
    ids->first = taken.last + 1;
    return taken;
}

void view_reader_note_tests(struct view_reader *reader)
{
    vec_extend(&reader->verdicts, reader->tests->count);
    for (size_t i = 0; i < reader->tests->count; i++)
        if (reader->tests->items[i].is_new)
            reader->verdicts.items[i].count = 0;
}

static uint64_t depths_to_read(const struct view_reader *reader)
{
    uint64_t depths = UINT64_MAX;
    vec_each (test, reader->tests)
        if (reader->plan->columns.items[test->column]->fields == FIELD_BIT(FIELD_POSITION) &&
            !test->takes_outside)
            depths = MIN(depths, (uint64_t)MAX(test->most, 0) + 1);
    return depths;
}

static uint64_t fields_to_read(const struct view_plan *plan)
{
    uint64_t fields = fields_required_by(plan->view);
    vec_each (column, &plan->columns)
        fields |= is_recording(*column) ? 0 : fields_for_column(*column);
    return fields;
}

void view_reader_aim(struct view_reader *reader, const struct view_source *source, struct id_range ids)
{
    const struct dataset *dataset = source->dataset;
    if (reader->plan->view == VIEW_STACK_FRAMES) {
        reader->frames = reader->frames ?: frame_maker_create();
        frame_maker_aim(reader->frames, (struct frame_range){&dataset->tables, &source->forest, ids.first,
                                                             ids.last, depths_to_read(reader)});
    } else if (reader->source != source) {
        HOLD_LOCK(reader->connection);
        sample_reader_destroy(&reader->samples);
        reader->samples = sample_reader_create(dataset->session->database, dataset->tables.recording,
                                               fields_to_read(reader->plan));
    }
    reader->source = source;
    reader->left = ids;
}

void view_reader_column(const struct view_reader *reader, size_t column, const struct batch *batch,
                        uint64_t *words)
{
    const struct view_source *source = reader->source;
    if (source->columns[column].column) {
        column_read(&source->columns[column], batch, words);
        return;
    }
    uint64_t recording = source->dataset->tables.recording->id;
    batch_each (row, batch)
        words[row] = recording;
}

/* Another reader may be adding a text, which can move the others' entries. */
static bool judge_text(struct view_reader *reader, size_t number, uint64_t word)
{
    const struct column_test *test = &reader->tests->items[number];
    if (word == UNKNOWN)
        return test->takes_null;
    struct texts *texts = reader->source->dataset->tables.texts;
    HOLD_LOCK(&texts->lock);
    bool passes = test_takes_text(test, word_text(texts, word, &reader->spelled));
    if (is_plain_word(word)) {
        vec_extend(&reader->verdicts.items[number], word + 1);
        reader->verdicts.items[number].items[word] = passes ? PASSES : FAILS;
    }
    return passes;
}

static inline bool takes_word(struct view_reader *reader, size_t number, enum column_type type, uint64_t word)
{
    const struct column_test *test = &reader->tests->items[number];
    const struct text *verdicts = &reader->verdicts.items[number];
    if (type != COLUMN_TEXT)
        return word == UNKNOWN ? test->takes_null : test_takes_number(test, ordered_number(type, word));
    return word < verdicts->count && verdicts->items[word] != UNTRIED ? verdicts->items[word] == PASSES
                                                                      : judge_text(reader, number, word);
}

static void apply_test(struct view_reader *reader, size_t number)
{
    const struct column_test *test = &reader->tests->items[number];
    enum column_type type = reader->plan->columns.items[test->column]->type;
    const uint64_t *words = reader->words;
    view_reader_column(reader, test->column, &reader->batch, reader->words);
    if (type != COLUMN_INTEGER || test->numbers.count || !test->takes_values || test->takes_outside) {
        batch_keep(row, &reader->batch, reader->rows, takes_word(reader, number, type, words[row]));
        return;
    }
    uint64_t least = (uint64_t)test->least;
    uint64_t width = (uint64_t)test->most - least;
    batch_keep(row, &reader->batch, reader->rows, (words[row] != UNKNOWN) & (words[row] - least <= width));
}

/* A chunk's bounds rule it out if they lie outside a test's range, or if no id between them passes. */
static struct error *may_pass(struct view_reader *reader, size_t number, size_t batch, bool *may)
{
    const struct column_test *test = &reader->tests->items[number];
    const struct column_cursor *cursor = &reader->source->columns[test->column];
    const struct column_info *column = cursor->column;
    if (!column || column->compute || column->width || test->takes_null ||
        field_of_column(column) >= SAMPLE_FIELDS)
        return NULL;
    uint64_t bounds[2];
    TRY(sample_reader_bounds(reader->samples, batch, field_of_column(column), bounds));
    if (!is_looked_up(column)) {
        bool keeps_order = bounds[0] != UNKNOWN && bounds[0] >> 63 == bounds[1] >> 63 && !test->takes_outside;
        *may = !keeps_order || ((int64_t)bounds[0] <= test->most && (int64_t)bounds[1] >= test->least);
    } else if (bounds[1] - bounds[0] < BATCH_ROWS && bounds[1] < cursor->by_id.count) {
        *may = takes_word(reader, number, column->type, cursor->by_id.items[0]); /* bounds leave out "none" */
        for (uint64_t id = bounds[0]; !*may && id <= bounds[1]; id++)
            *may = takes_word(reader, number, column->type, cursor->by_id.items[id]);
    }
    return NULL;
}

static struct error *fetch(struct view_reader *reader, size_t batch, bool *is_wanted)
{
    HOLD_LOCK(reader->connection);
    for (size_t i = 0; *is_wanted && i < reader->tests->count; i++)
        TRY(may_pass(reader, i, batch, is_wanted));
    return *is_wanted ? sample_reader_fetch(reader->samples, batch) : NULL;
}

static void keep_rows_of_view(struct view_reader *reader)
{
    const struct tables *tables = &reader->source->dataset->tables;
    uint64_t required = fields_required_by(reader->plan->view);
    if (!required)
        return;
    const uint64_t *values = reader->batch.fields[__builtin_ctzll(required)];
    uint64_t none = required & FIELDS_WITH_ZERO ? UNKNOWN : 0;
    batch_keep(row, &reader->batch, reader->rows, values[row] != none);
    bool wants_inferred = reader->plan->view == VIEW_INFERRED_ACCESSES;
    if (required == NEEDS(access) && tables->recording->has_inferred)
        batch_keep(row, &reader->batch, reader->rows,
                   (vec_at(&tables->accesses, values[row])->code != 0) == wants_inferred);
}

static struct error *read_samples(struct view_reader *reader)
{
    TRY(monitor_check(database_monitor(reader->source->dataset->session->database)));
    struct id_range ids = take_pieces(&reader->left, reader->plan->view, 1);
    bool is_wanted = true;
    TRY(fetch(reader, (ids.first - 1) / BATCH_ROWS, &is_wanted));
    if (!is_wanted)
        return NULL;
    TRY(sample_reader_unpack(reader->samples, &reader->batch));
    reader->batch.rows += (ids.first - 1) % BATCH_ROWS;
    reader->batch.count = ids.last - ids.first + 1;
    keep_rows_of_view(reader);
    return NULL;
}

struct error *view_reader_next(struct view_reader *reader)
{
    for (reader->batch.count = 0; !reader->batch.count && reader->left.first <= reader->left.last;) {
        if (reader->frames) {
            make_frames(reader->frames, &reader->batch);
            reader->left.last = reader->batch.count == BATCH_ROWS ? reader->left.last : 0;
        } else {
            TRY(read_samples(reader));
        }
        for (size_t i = 0; reader->batch.count && i < reader->tests->count; i++)
            if (reader->source->columns[reader->tests->items[i].column].column &&
                reader->tests->items[i].column + 1 != reader->plan->repeats)
                apply_test(reader, i);
    }
    return NULL;
}

void view_reader_free(struct view_reader *reader)
{
    sample_reader_destroy(&reader->samples);
    free(reader->frames);
    vec_each (verdicts, &reader->verdicts)
        vec_free(verdicts);
    vec_free(&reader->verdicts);
    vec_free(&reader->spelled);
}
