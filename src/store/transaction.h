/*
 * A change to a database that happens whole or not at all.
 *
 * An existing database changes in one SQLite transaction. A new one is built as PATH-perfdb-new and renamed
 * at the end. Its builder holds a lock on that file, so other commands can tell a running import from a
 * killed one. A new database is its owner's alone, since it holds what the recording, the binaries and the
 * kernel's symbols tell.
 */
#pragma once

#include <stdbool.h>

#include "store/database.h"

struct transaction {
    struct database *database;
    char *draft_path; /* NULL unless the database is new */
    int draft_lock;
    bool committed;
};

enum transaction_mode { CHANGE_EXISTING, REMOVE_FROM_EXISTING, CREATE_IF_MISSING };

/* Call transaction_end() whatever the result. */
MUST_USE struct error *transaction_begin(struct transaction *transaction, const char *path,
                                         enum transaction_mode mode, const struct monitor *monitor);
MUST_USE struct error *transaction_commit(struct transaction *transaction);
/* Starts to put on disk what is written so far, so that the commit has less to wait for. */
void transaction_start_writeback(const struct transaction *transaction);
/* Closes the database, and undoes what was not committed. */
void transaction_end(struct transaction *transaction);

#define AUTO_TRANSACTION __attribute__((cleanup(transaction_end))) struct transaction
#define NO_TRANSACTION                                                                                       \
    {                                                                                                        \
        .draft_lock = -1                                                                                     \
    }

/* If `path` is being created, waits for that. Removes the draft of a killed import. */
MUST_USE struct error *transaction_await_creation(const char *path, const struct monitor *monitor);
