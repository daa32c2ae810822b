/* The database's format: telling ours from others, and creating it. For this folder only. */
#pragma once

#include "store/connection.h"

enum { FORMAT_VERSION = 3, FORMAT_APPLICATION_ID = 0x70666462 /* "pfdb" */ };

/* Connects to a perfdb database, and writes nothing to any other file. Close it whatever the result. */
MUST_USE struct error *format_connect(const char *path, const struct monitor *monitor,
                                      struct database **database);
/* Refuses a database that is newer than this program. */
MUST_USE struct error *format_read_version(struct database *database, int *version);
/* Creates the tables, inside the caller's transaction. */
MUST_USE struct error *format_create(struct database *database);
/* Completes a new database, once its first recording is in. */
MUST_USE struct error *format_complete(struct database *database);
