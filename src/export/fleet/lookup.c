#include "export/fleet/lookup.h"

static size_t add_null_answer(struct lookup *lookup)
{
    size_t row = batch_add_rows(&lookup->answers, 1);
    vec_each (field, &lookup->answers.fields)
        field->codes[row] = 0;
    return row;
}

struct error *lookup_open(struct lookup *lookup, const struct lookup_plan *plan, const struct view_scan *scan)
{
    *lookup = (struct lookup){plan, .query = select_in_recording(scan->rows.database, plan->sql, scan->base)};
    TRY(take_failure(&lookup->query));
    sqlite3_stmt *statement = lookup->query.statement;
    lookup->key_parameter = sqlite3_bind_parameter_index(statement, ":key");
    lookup->sample_parameter = sqlite3_bind_parameter_index(statement, ":sample");
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        batch_add_field(&lookup->answers, sqlite3_column_name(statement, i),
                        column_is_text(&lookup->query, i), true);
    add_null_answer(lookup);
    return NULL;
}

static void ask(struct lookup *lookup, int64_t key, int64_t sample_id)
{
    sqlite3_stmt *statement = lookup->query.statement;
    if (lookup->key_parameter)
        sqlite3_bind_int64(statement, lookup->key_parameter, key);
    if (lookup->sample_parameter)
        sqlite3_bind_int64(statement, lookup->sample_parameter, sample_id);
    size_t row = add_null_answer(lookup);
    if (select_next(&lookup->query))
        for (size_t i = 0; i < lookup->answers.fields.count; i++)
            field_copy(&lookup->answers.fields.items[i], row, &lookup->query, (int)i);
    sqlite3_reset(statement);
}

struct error *lookup_resolve(struct lookup *lookup, const struct batch *group, size_t limit)
{
    if (lookup->keys.count > limit) {
        interner_free(&lookup->keys);
        batch_clear(&lookup->answers);
        add_null_answer(lookup);
    }
    const struct field *keys = batch_find(group, lookup->plan->key);
    const struct field *samples = batch_find(group, "sample_id");
    vec_extend(&lookup->answer_of, group->rows);
    for (size_t row = 0; row < group->rows; row++) {
        bool is_new = false;
        lookup->answer_of.items[row] =
            keys->is_present[row] ? intern(&lookup->keys, int64_t, &keys->integers[row], &is_new) : 0;
        if (is_new)
            ask(lookup, keys->integers[row], samples ? samples->integers[row] : 0);
    }
    return take_failure(&lookup->query);
}

void lookup_close(struct lookup *lookup)
{
    error_free(select_end(&lookup->query));
    interner_free(&lookup->keys);
    batch_free(&lookup->answers);
    vec_free(&lookup->answer_of);
}
