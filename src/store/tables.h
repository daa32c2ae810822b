/* The private tables that hold a recording's rows. schemas/tables.sql describes them. */
#pragma once

#include "store/database.h"

enum table {
    TABLE_DIAGNOSTICS,
    TABLE_EVENTS,
    TABLE_PROCESSES,
    TABLE_MAPPINGS,
    TABLE_UNMAPPINGS,
    TABLE_BINARIES,
    TABLE_CODE,
    TABLE_LOCATIONS,
    TABLE_CALLERS,
    TABLE_STACKS,
    TABLE_CONTEXTS,
    TABLE_ACCESSES,
    TABLE_AREAS,
    TABLE_SAMPLES,
    TABLE_FETCHES,
    TABLE_EDGES,
    TABLE_BRANCH_STACKS,
    TABLE_NAMES,
    TABLE_SOURCES,
    TABLE_INLINES,
    TABLE_VARIABLES,
    TABLE_FIELDS,
    TABLE_COUNT,
};

/* Of _stacks and _callers, whose rows list their frames and then the row that calls them. */
enum { FRAMES_PER_ROW = 3 };

/* A frame is the id of a location, or else a return address that lies in no mapping. */
static inline bool is_stray_frame(uint64_t frame)
{
    return frame > UINT32_MAX;
}

struct table_info {
    const char *name;
    const char *id_column;
};

struct table_info table_info(enum table table);
/* Deletes a recording and all its rows, inside the caller's transaction. */
MUST_USE struct error *delete_recording(struct database *database, int64_t recording_id);
/* The recording that commands use by default; 0 if there is none. */
MUST_USE struct error *newest_recording(struct database *database, int64_t *recording_id);
/* Finds a recording by its name or, failing that, by its id. */
MUST_USE struct error *find_recording(struct database *database, const char *name_or_id,
                                      int64_t *recording_id);
