/* Stores each name of a recording once, beside those that it has already. */
#pragma once

#include "base/string_pool.h"
#include "store/writer.h"

/* All zeros has not started. */
struct name_writer {
    struct writer *writer;    /* for all other rows too */
    struct string_pool names; /* its ids are those of TABLE_NAMES */
};

/* From here on, only the writer may use the database. */
MUST_USE struct error *name_writer_start(struct name_writer *names, struct database *database,
                                         uint32_t recording_id);
/* Returns its id. */
uint32_t write_name(struct name_writer *names, const char *name);
void name_writer_free(struct name_writer *names);
