#include "export/fleet/view_reader.h"

#include "base/text.h"

/* With no field, the column is recording_id. */
struct column_source {
    const struct field *field;
    const struct lookup *lookup;  /* if the field is one of its answers */
    const struct bit_field *bits; /* if the column is a part of the field */
};

const struct exported_view *exported_view_at(size_t index)
{
    /* A recording's row comes last, so a reader that sees it finds all the rest. */
    static const struct exported_view views[] = {
        {"samples", &samples_plan},
        {"mem_samples", &mem_samples_plan},
        {"ibs_op_samples", &ibs_op_samples_plan},
        {"ibs_fetch_samples", &ibs_fetch_samples_plan},
        {"stacks", NULL},
        {"stack_frames", &stack_frames_plan},
        {"branches", &branches_plan},
        {"branch_edges", NULL},
        {"processes", NULL},
        {"mappings", &mappings_plan},
        {"binaries", NULL},
        {"diagnostics", NULL},
        {"events", NULL},
        {"recordings", NULL},
    };
    return index < LENGTH(views) ? &views[index] : NULL;
}

static struct error *start_scan(struct view_reader *reader, const char *sql)
{
    struct view_scan *scan = &reader->scan;
    scan->rows = select_in_recording(reader->view.database, sql, scan->base);
    TRY(take_failure(&scan->rows));
    for (int i = 0; i < sqlite3_column_count(scan->rows.statement); i++) {
        const char *name = sqlite3_column_name(scan->rows.statement, i);
        if (name[0] != '_')
            batch_add_field(&scan->batch, name, column_is_text(&scan->rows, i), false);
    }
    return NULL;
}

static struct error *start_plan(struct view_reader *reader, const struct view_plan *plan)
{
    TRY(start_scan(reader, plan->sql));
    reader->plan = plan;
    if (plan->expander)
        plan->expander->start(&reader->scan);
    for (const struct lookup_plan *const *lookup = plan->lookups; *lookup; lookup++) {
        vec_extend(&reader->lookups, reader->lookups.count + 1);
        TRY(lookup_open(vec_last(&reader->lookups), *lookup, &reader->scan));
    }
    return take_failure(&reader->scan.rows);
}

static void end_scan(struct view_reader *reader)
{
    if (reader->plan && reader->plan->expander && reader->plan->expander->finish)
        reader->plan->expander->finish(&reader->scan);
    reader->plan = NULL;
    vec_each (lookup, &reader->lookups)
        lookup_close(lookup);
    vec_free(&reader->lookups);
    error_free(select_end(&reader->scan.rows));
    batch_free(&reader->scan.batch);
    reader->scan = (struct view_scan){.base = reader->scan.base};
}

static struct column_source find_source(const struct view_reader *reader, const char *name)
{
    const struct batch *batch = &reader->scan.batch;
    for (const struct bit_field *bits = reader->plan ? reader->plan->bit_fields : NULL; bits && bits->name;
         bits++)
        if (strcmp(bits->name, name) == 0)
            return (struct column_source){batch_find(batch, bits->field), .bits = bits};
    vec_each (lookup, &reader->lookups)
        if (batch_find(&lookup->answers, name))
            return (struct column_source){batch_find(&lookup->answers, name), .lookup = lookup};
    return (struct column_source){.field = batch_find(batch, name)};
}

/* Returns whether every column has one. */
static bool find_sources(struct view_reader *reader)
{
    reader->sources.count = 0;
    vec_each (column, &reader->columns) {
        struct column_source source = find_source(reader, column->name);
        if (source.field ? source.field->is_text != column->is_text
                         : strcmp(column->name, "recording_id") != 0)
            return false;
        vec_push(&reader->sources, source);
    }
    return true;
}

struct error *view_reader_open(struct view_reader *reader, struct database *database,
                               const struct exported_view *view, int64_t recording_id,
                               struct reader_limits limits)
{
    AUTO_FREE char *sql = xformat("SELECT * FROM %s WHERE recording_id = :recording", view->name);
    *reader = (struct view_reader){.limits = limits,
                                   .view = select_rows(database, "%s", sql),
                                   .scan.base = recording_base(recording_id)};
    TRY(take_failure(&reader->view));
    for (int i = 0; i < sqlite3_column_count(reader->view.statement); i++)
        vec_push(&reader->columns, (struct parquet_column){sqlite3_column_name(reader->view.statement, i),
                                                           column_is_text(&reader->view, i)});
    if (view->plan) {
        TRY(start_plan(reader, view->plan));
        if (find_sources(reader))
            return NULL;
        end_scan(reader);
    }
    TRY(start_scan(reader, sql));
    if (!find_sources(reader))
        fail_as_damaged(&reader->view, "a view has columns that are not perfdb's");
    return take_failure(&reader->view);
}

struct error *view_reader_next(struct view_reader *reader)
{
    struct view_scan *scan = &reader->scan;
    const struct expander *expander = reader->plan ? reader->plan->expander : NULL;
    batch_clear(&scan->batch);
    while (!reader->at_end && scan->batch.rows < reader->limits.group_rows) {
        if (!select_next(&scan->rows))
            reader->at_end = true;
        else if (expander)
            expander->add_rows(scan);
        else
            copy_scanned_row(scan, scan->batch.fields.count);
    }
    TRY(take_failure(&scan->rows));
    reader->rows = scan->batch.rows;
    vec_each (lookup, &reader->lookups)
        TRY(lookup_resolve(lookup, &scan->batch, reader->limits.cached_keys));
    vec_extend(&reader->codes, reader->rows);
    vec_extend(&reader->integers, reader->rows);
    vec_extend(&reader->is_present, reader->rows);
    return NULL;
}

static struct parquet_values looked_up(struct view_reader *reader, const struct column_source *source)
{
    const uint32_t *answer_of = source->lookup->answer_of.items;
    const uint32_t *code_of = source->field->codes;
    uint32_t *codes = reader->codes.items;
    for (size_t row = 0; row < reader->rows; row++)
        codes[row] = code_of[answer_of[row]];
    struct parquet_values values = field_values(source->field, reader->rows);
    values.codes = codes;
    return values;
}

static struct parquet_values picked_bits(struct view_reader *reader, const struct column_source *source)
{
    const struct bit_field bits = *source->bits;
    const struct field *field = source->field;
    const int64_t *validity = bits.valid ? batch_find(&reader->scan.batch, "ibs_valid")->integers : NULL;
    uint64_t mask = (UINT64_C(1) << bits.width) - 1;
    int64_t *integers = reader->integers.items;
    bool *is_present = reader->is_present.items;
    for (size_t row = 0, rows = reader->rows; row < rows; row++) {
        integers[row] = (int64_t)((uint64_t)field->integers[row] >> bits.shift & mask);
        is_present[row] = field->is_present[row] && (!validity || validity[row] & bits.valid) &&
                          (!bits.zero_is_null || integers[row]);
    }
    return (struct parquet_values){reader->rows, .is_present = is_present, .integers = integers};
}

static struct parquet_values recording_ids(struct view_reader *reader)
{
    reader->integers.items[0] = (reader->scan.base >> 32) + 1;
    for (size_t row = 0; row < reader->rows; row++)
        reader->codes.items[row] = 1;
    return (struct parquet_values){reader->rows, .codes = reader->codes.items,
                                   .integers = reader->integers.items, .entries = 1};
}

struct parquet_values view_reader_column(struct view_reader *reader, size_t column)
{
    const struct column_source *source = &reader->sources.items[column];
    if (source->lookup)
        return looked_up(reader, source);
    if (source->bits)
        return picked_bits(reader, source);
    return source->field ? field_values(source->field, reader->rows) : recording_ids(reader);
}

void view_reader_close(struct view_reader *reader)
{
    end_scan(reader);
    error_free(select_end(&reader->view));
    vec_free(&reader->columns);
    vec_free(&reader->sources);
    vec_free(&reader->codes);
    vec_free(&reader->integers);
    vec_free(&reader->is_present);
}
