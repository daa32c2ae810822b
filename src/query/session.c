#include "query/session.h"

#include "model/frame_names.h"
#include "model/sites.h"
#include "query/stacks/forest.h"
#include "store/labels.h"

struct error *session_open(struct session *session, const char *path, const struct monitor *monitor)
{
    TRY(database_open(path, monitor, &session->database));
    return session_load(session);
}

struct error *session_load(struct session *session)
{
    TRY(recordings_load(session->database, &session->texts.pool, &session->recordings));
    session->datasets = xcalloc(session->recordings.count, sizeof *session->datasets);
    for (size_t i = 0; i < session->recordings.count; i++)
        session->datasets[i] =
            (struct dataset){.tables = {.recording = &session->recordings.items[i], .texts = &session->texts},
                             .session = session};
    return NULL;
}

void session_close(struct session *session)
{
    for (size_t i = 0; session->datasets && i < session->recordings.count; i++) {
        dataset_unload(&session->datasets[i]);
        vec_free(&session->datasets[i].tables.events);
    }
    free(session->datasets);
    free((char *)session->lens.own);
    free((char *)session->lens.hidden);
    vec_free(&session->recordings);
    texts_free(&session->texts);
    database_close(&session->database);
    *session = (struct session){0};
}

void session_return(struct session *session)
{
    session->database = NULL;
    session_close(session);
}

struct error *session_find(const struct session *session, const char *name_or_id, struct dataset **dataset)
{
    const struct recording_row *found;
    TRY(recordings_find(session->database, &session->recordings, name_or_id, &found));
    *dataset = &session->datasets[found - session->recordings.items];
    return NULL;
}

static struct error *pick_by_labels(const struct session *session, const char *labels,
                                    struct datasets *picked)
{
    size_t earlier = picked->count;
    for (size_t i = 0; i < session->recordings.count; i++) {
        bool has;
        TRY(has_labels(session->database, session->recordings.items[i].id, labels, &has));
        if (has)
            vec_push(picked, &session->datasets[i]);
    }
    AUTO_TEXT option = {0};
    add_database_option(&option, session->database);
    return picked->count > earlier ? NULL
                                   : failure("%s: no recording has the name or the label '%s'. `perfdb "
                                             "info%s` lists them, and `perfdb import --label` sets labels",
                                             database_path(session->database), labels, text_string(&option));
}

struct error *session_pick(const struct session *session, const char *wanted, struct datasets *picked)
{
    size_t count = session->recordings.count;
    bool is_label = wanted && strchr(wanted, '=');
    vec_each (recording, &session->recordings)
        is_label &= !same_text(recording->name, wanted);
    if (is_label)
        return pick_by_labels(session, wanted, picked);
    if (wanted && strcmp(wanted, "all") != 0) {
        struct dataset *dataset;
        TRY(session_find(session, wanted, &dataset));
        vec_push(picked, dataset);
        return NULL;
    }
    if (!count)
        return failure("%s holds no recording. Add one with `perfdb import FILE`",
                       database_path(session->database));
    for (size_t i = wanted ? 0 : count - 1; i < count; i++)
        vec_push(picked, &session->datasets[i]);
    return NULL;
}

void add_recording_ids(const struct datasets *datasets, struct text *ids)
{
    vec_each (dataset, datasets)
        text_format(ids, "%s%u", ids->count ? ", " : "", (*dataset)->tables.recording->id);
}

struct table_source dataset_source(const struct dataset *dataset)
{
    return (struct table_source){dataset->session->database, dataset->tables.recording->id,
                                 &dataset->session->texts.pool};
}

/* Reports take these texts for granted. */
static struct error *check_events(const struct dataset *dataset)
{
    for (size_t id = 1; id < dataset->tables.events.count; id++) {
        const struct event_row *event = &dataset->tables.events.items[id];
        if (!event->name || !event->mechanism || !event->period_unit)
            return database_damaged(dataset->session->database, "an event's row is malformed");
    }
    return NULL;
}

struct error *dataset_load(struct dataset *dataset, uint64_t tables)
{
    struct lens_options lens = dataset->session->lens;
    bool moves_sites = (lens.own || lens.hidden) && tables & ~dataset->loaded & TABLE_BIT(TABLE_SITES);
    tables |= moves_sites ? SITE_TABLES : 0;
    bool makes_lens = lens_is_used(dataset->session->lens) &&
                      tables & ~dataset->loaded & (TABLE_BIT(TABLE_CODE) | TABLE_BIT(TABLE_SOURCES));
    tables |= makes_lens ? CODE_TABLES | TABLE_BIT(TABLE_INLINES) : 0;
    for (uint64_t left = tables & ~dataset->loaded & ~CALLERS_OF_STACKS; left; left &= left - 1) {
        enum table table = (enum table)__builtin_ctzll(left);
        table_array(&dataset->tables, table)->count = 0;
        TRY(store_load(dataset_source(dataset), table, table_array(&dataset->tables, table)));
        TRY(table == TABLE_EVENTS ? check_events(dataset) : NULL);
        if (table == TABLE_CONTEXTS)
            find_last_names(&dataset->tables);
        if (dataset->session->lens.joins_clones)
            join_clones(&dataset->tables, table);
        dataset->loaded |= TABLE_BIT(table);
    }
    if (makes_lens)
        lens_build(&dataset->lens, dataset->session->lens, &dataset->tables);
    if (moves_sites)
        move_sites(lens, &dataset->tables);
    return tables & CALLERS_OF_STACKS ? find_leaves(dataset) : NULL;
}

void dataset_unload(struct dataset *dataset)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (table != TABLE_EVENTS && table_array(&dataset->tables, table))
            vec_free(table_array(&dataset->tables, table));
    vec_each (meeting, &dataset->meetings) {
        free((*meeting)->where);
        vec_free(&(*meeting)->samples);
        free(*meeting);
    }
    vec_free(&dataset->meetings);
    lens_free(&dataset->lens);
    vec_free(&dataset->leaf_of_stack);
    vec_free(&dataset->tables.caller_of_stack);
    vec_free(&dataset->has_own_frame);
    dataset->loaded &= TABLE_BIT(TABLE_EVENTS);
}

bool session_has_lens(const struct session *session, struct lens_options lens)
{
    struct lens_options now = session->lens;
    return same_text(now.own, lens.own) && same_text(now.hidden, lens.hidden) &&
           now.shows_inlines == lens.shows_inlines && now.shortens_names == lens.shortens_names &&
           now.folds_recursion == lens.folds_recursion && now.joins_clones == lens.joins_clones;
}

void session_change_lens(struct session *session, struct lens_options lens)
{
    if (session_has_lens(session, lens))
        return;
    for (size_t i = 0; i < session->recordings.count; i++)
        dataset_unload(&session->datasets[i]);
    lens.own = xstrdup(lens.own);
    lens.hidden = xstrdup(lens.hidden);
    free((char *)session->lens.own);
    free((char *)session->lens.hidden);
    session->lens = lens;
}

static void keep_code(void *context, uint32_t id, const void *row)
{
    (void)id;
    vec_push((struct id_map *)context, ((const struct location_row *)row)->code);
}

struct error *load_code_of_locations(const struct dataset *dataset, struct id_map *code)
{
    code->count = 0;
    vec_push(code, 0);
    return store_visit(dataset_source(dataset), TABLE_LOCATIONS, keep_code, code);
}

struct error *column_prepare(struct column_cursor *cursor, struct dataset *dataset)
{
    const struct column_info *column = cursor->column;
    TRY(dataset_load(dataset, column->tables));
    cursor->tables = &dataset->tables;
    cursor->by_id.count = 0;
    for (size_t id = 0; is_looked_up(column) && id < table_array(cursor->tables, column->table)->count; id++)
        vec_push(&cursor->by_id, look_up_column(column, cursor->tables, id));
    return NULL;
}

void column_read(const struct column_cursor *cursor, const struct batch *batch, uint64_t *values)
{
    if (!is_looked_up(cursor->column)) {
        derive_column(cursor->column, cursor->tables, batch, values);
        return;
    }
    const uint64_t *ids = batch->fields[field_of_column(cursor->column)];
    const struct words_by_id by_id = cursor->by_id;
    batch_each (row, batch)
        values[row] = *vec_at(&by_id, ids[row]);
}

struct value value_of_word(const struct texts *texts, enum column_type type, uint64_t word,
                           struct text *scratch)
{
    if (word == UNKNOWN)
        return null_value();
    if (type == COLUMN_REAL) {
        double real;
        memcpy(&real, &word, sizeof real);
        return real_value(real);
    }
    return type == COLUMN_TEXT ? text_value(word_text(texts, word, scratch)) : integer_value((int64_t)word);
}
