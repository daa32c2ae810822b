/*
 * An open perfdb database. One thread uses it at a time.
 *
 * This folder alone knows the private tables, how ids are encoded, and SQLite's API. The rest of the program
 * sees the structs of model/recording.h, and the public views:
 *
 *     transaction.h, writer.h, recordings.h, symbols.h    change a database
 *     labels.h                                            sets and finds the labels of recordings
 *     reader.h, sample_reader.h                           read a recording's rows, and its column chunks
 *     function_code.h                                     stores and reads the code of functions
 *     user_sql.h                                          runs SQL on the views
 *
 * The other headers are this folder's own.
 */
#pragma once

#include "base/monitor.h"
#include "base/text.h"

#define DEFAULT_DATABASE "perf.db"

struct database;

/*
 * Opens an existing database and starts a read transaction, so that all that is read comes from one state.
 * It first recovers from a killed import and migrates an older format. `monitor` outlives the database.
 * Call database_close() whatever the result.
 */
MUST_USE struct error *database_open(const char *path, const struct monitor *monitor,
                                     struct database **database);
/* Rolls back what is not committed. NULL is allowed. */
void database_close(struct database **database);
#define AUTO_DATABASE __attribute__((cleanup(database_close))) struct database

/* As the user named it. */
const char *database_path(const struct database *database);
/* Adds " -d PATH" to a command that is suggested to the user, unless it is the default. */
void add_database_option(struct text *command, const struct database *database);
const struct monitor *database_monitor(const struct database *database);
/* For what a reader finds wrong with the rows themselves. */
MUST_USE struct error *database_damaged(const struct database *database, const char *cause);

/* Call once, before any thread starts. It only makes SQLite faster. */
void store_configure(void);
int store_format_version(void);
const char *store_sqlite_version(void);
