/*
 * One reader's view of a database: its recordings, and what has been loaded of each.
 *
 * A session holds one read transaction, so whatever is asked of it comes from one state of the database. A
 * recording's tables are loaded when a report first needs them, and then serve every report of the session.
 */
#pragma once

#include "model/columns.h"
#include "model/lens.h"
#include "store/reader.h"
#include "store/recordings.h"

/* A bit for each sample, by id. */
struct sample_set {
    uint64_t *items;
    size_t count, capacity;
};

/* The samples that meet a condition of --where. */
struct meeting {
    char *where; /* NULL until the set is whole */
    enum view view;
    struct sample_set samples;
};

/* A looked-up column's value for each id. */
struct words_by_id {
    uint64_t *items;
    size_t count, capacity;
};

/* A recording, with what has been loaded of it. */
struct dataset {
    struct tables tables;
    struct session *session;
    struct lens lens;            /* made along with the code, if the session has one */
    struct id_map leaf_of_stack; /* the code that the lens charges; see find_leaves() */
    struct id_map has_own_frame; /* by stack too */
    uint64_t loaded;             /* a TABLE_BIT() for each */
    VEC(struct meeting *) meetings;
};

/* All zeros is closed. It must not move while it is open. */
struct session {
    struct database *database;
    struct texts texts;
    struct recordings recordings;
    struct lens_options lens; /* that has shaped the loaded tables; it owns its text */
    struct dataset *datasets; /* one for each recording */
};

#define AUTO_SESSION CLEANUP(session_close) struct session

/* Call session_close() whatever the result. */
MUST_USE struct error *session_open(struct session *session, const char *path, const struct monitor *monitor);
/* The same for a session whose `database` the caller has set. */
MUST_USE struct error *session_load(struct session *session);
void session_close(struct session *session);
/* The same, but the database stays open, for whoever lent it. */
void session_return(struct session *session);
/* By its name or its id. */
MUST_USE struct error *session_find(const struct session *session, const char *name_or_id,
                                    struct dataset **dataset);

struct datasets {
    struct dataset **items;
    size_t count, capacity;
};

/* Adds those that a user names: by a name, an id, labels or "all". NULL is the newest. Fails if there is
 * none. */
MUST_USE struct error *session_pick(const struct session *session, const char *wanted,
                                    struct datasets *picked);
/* With commas between them. */
void add_recording_ids(const struct datasets *datasets, struct text *ids);

/* Loads those of the tables that are not loaded yet. */
MUST_USE struct error *dataset_load(struct dataset *dataset, uint64_t tables);
/* Frees all but the events, so that memory does not grow with the number of recordings. */
void dataset_unload(struct dataset *dataset);
/* Whether the loaded tables serve a question that has this lens. */
bool session_has_lens(const struct session *session, struct lens_options lens);
/* Unloads the tables that another lens shaped, so no report may be under way. */
void session_change_lens(struct session *session, struct lens_options lens);
/* For a table that is too large to be worth keeping. */
struct table_source dataset_source(const struct dataset *dataset);
/* The code of each location, without the rest of that table. */
MUST_USE struct error *load_code_of_locations(const struct dataset *dataset, struct id_map *code);

/* A column, made ready to be read from one recording's batches. All zeros but `column` is unprepared. */
struct column_cursor {
    const struct column_info *column;
    const struct tables *tables;
    struct words_by_id by_id;
};

MUST_USE struct error *column_prepare(struct column_cursor *cursor, struct dataset *dataset);
/* Sets values[row] for each selected row. Any thread may. */
void column_read(const struct column_cursor *cursor, const struct batch *batch, uint64_t *values);
/* Text that is spelled out lasts until `scratch` changes. */
struct value value_of_word(const struct texts *texts, enum column_type type, uint64_t word,
                           struct text *scratch);
