/* The database's format: telling ours from others, creating it, and migrating older versions. */
#pragma once

#include "store/database.h"

enum { FORMAT_APPLICATION_ID = 0x70666462 }; /* "pfdb" */

struct format {
    int version;
    const char *tables, *views;
    /* Entry i changes the tables of version i + 1 into those of version i + 2. Views need no migration. */
    const char *const *migrations;
};

struct format format_current(void);
/* Checks, without SQLite and so without any write, that `path` is a perfdb database. */
MUST_USE struct error *format_check_file(const char *path);
/* Creates the schema, inside the caller's transaction. */
MUST_USE struct error *format_create(struct database *database, struct format format);
/* Migrates an older database, whole or not at all, and refuses a newer one. */
MUST_USE struct error *format_upgrade(struct database *database, struct format format);
MUST_USE struct error *format_damaged(const char *path, const char *cause);
