#include "store/transaction.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/format.h"
#include "store/migrations/migration.h"

enum { WAIT_STEP_MS = 20 };

static char *draft_path_of(const char *path)
{
    return xformat("%s-perfdb-new", path);
}

/* Such as mktemp makes, or the sqlite3 shell when it is given a name that is not there. */
static bool is_empty_file(const char *path, struct stat *status)
{
    return lstat(path, status) == 0 && S_ISREG(status->st_mode) && !status->st_size;
}

static bool is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !is_empty_file(path, &status);
}

static bool still_named(int file, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(file, &held) == 0 && lstat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

static struct error *wait_for_lock(int file, const char *path, const struct monitor *monitor)
{
    for (bool told = false; flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; told = true) {
        if (!told)
            monitor_tell(monitor, NOTE("waiting"), "%s is being created by another import; waiting for it",
                         path);
        TRY(monitor_check(monitor));
        sqlite3_sleep(WAIT_STEP_MS);
    }
    return NULL;
}

struct error *transaction_await_creation(const char *path, const struct monitor *monitor)
{
    AUTO_FREE char *draft_path = draft_path_of(path);
    AUTO_CLOSE int draft = open_regular_file(draft_path);
    if (draft < 0)
        return NULL;
    TRY(wait_for_lock(draft, path, monitor));
    if (still_named(draft, draft_path))
        unlink(draft_path);
    return NULL;
}

static void discard_draft(struct transaction *transaction)
{
    if (transaction->draft_path && still_named(transaction->draft_lock, transaction->draft_path))
        unlink(transaction->draft_path);
    close_descriptor(&transaction->draft_lock);
    free(transaction->draft_path);
    transaction->draft_path = NULL;
    transaction->draft_lock = -1;
}

static struct error *cannot_create(const char *path)
{
    return failure("%s: cannot create the database: %s. Name a file in a writable folder with --db", path,
                   strerror(errno));
}

/* Ends with the draft locked and empty, or with the database in place because another import made it. */
static struct error *claim_draft(struct transaction *transaction, const char *path,
                                 const struct monitor *monitor)
{
    while (!transaction->draft_path && !is_taken(path)) {
        AUTO_FREE char *draft_path = draft_path_of(path);

        AUTO_CLOSE int draft = open(draft_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (draft < 0)
            return cannot_create(path);
        TRY(wait_for_lock(draft, path, monitor));
        if (!still_named(draft, draft_path))
            continue;
        transaction->draft_lock = draft;
        transaction->draft_path = draft_path;
        draft = -1; // NOLINT(clang-analyzer-deadcode.DeadStores): its clean-up reads it
        draft_path = NULL;
        fchmod(transaction->draft_lock, 0600); /* it may be an abandoned one */
        if (ftruncate(transaction->draft_lock, 0) != 0)
            return cannot_create(path);
        if (is_taken(path))
            discard_draft(transaction);
    }
    return NULL;
}

static struct error *begin_draft(struct transaction *transaction, const char *path,
                                 const struct monitor *monitor)
{
    TRY(database_connect(transaction->draft_path, path, monitor, &transaction->database));
    /* A draft that fails is thrown away, so it needs no journal. */
    TRY(database_run(transaction->database, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; BEGIN"));
    return format_create(transaction->database);
}

struct error *transaction_begin(struct transaction *transaction, const char *path, enum transaction_mode mode,
                                const struct monitor *monitor)
{
    *transaction = (struct transaction){.draft_lock = -1};
    TRY(mode == CREATE_IF_MISSING ? claim_draft(transaction, path, monitor)
                                  : transaction_await_creation(path, monitor));
    if (transaction->draft_path)
        return begin_draft(transaction, path, monitor);
    TRY(format_connect(path, monitor, &transaction->database));
    TRY(migrate(transaction->database));
    TRY(database_runf(transaction->database,
                      "PRAGMA secure_delete = %d; PRAGMA temp_store = MEMORY; BEGIN EXCLUSIVE",
                      mode == REMOVE_FROM_EXISTING));
    /* A newer perfdb may have migrated the database while we waited for it. */
    int version;
    TRY(format_read_version(transaction->database, &version));
    /* Rewriting the version fails now, rather than after the work, if the file or its folder is read-only. */
    return mode == REMOVE_FROM_EXISTING
               ? NULL
               : database_runf(transaction->database, "PRAGMA user_version = %d", FORMAT_VERSION);
}

/* Replaces nothing but an empty file. */
static int rename_draft(const struct transaction *transaction, const char *path)
{
    struct stat empty;
    bool replaces = is_empty_file(path, &empty);
    int status =
        renameat2(AT_FDCWD, transaction->draft_path, AT_FDCWD, path, replaces ? 0 : RENAME_NOREPLACE);
    if (status != 0 && (errno == EINVAL || errno == ENOSYS) && !is_taken(path))
        status = rename(transaction->draft_path, path);
    return status;
}

static struct error *publish_draft(struct transaction *transaction)
{
    const char *path = transaction->database->path;
    AUTO_FREE char *folder_path = folder_of(path);
    if (!still_named(transaction->draft_lock, transaction->draft_path))
        return failure("%s: it was deleted during the import. Import again", transaction->draft_path);
    /* The journal of a database that was deleted would be played back into this one. */
    AUTO_FREE char *stale_journal = xformat("%s-journal", path);
    if (!is_taken(path))
        unlink(stale_journal);
    if (rename_draft(transaction, path) != 0)
        return cannot_create(path);
    free(transaction->draft_path);
    transaction->draft_path = NULL;
    AUTO_CLOSE int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        fsync(folder);
    return NULL;
}

struct error *transaction_commit(struct transaction *transaction)
{
    TRY(monitor_check(transaction->database->monitor));
    if (transaction->draft_path)
        TRY(format_complete(transaction->database));
    if (allocation_has_failed()) /* so a library may have left something out, without a word */
        out_of_memory();
    /* From here a signal is too late: the commit must not be reported as interrupted once it has happened. */
    sqlite3_progress_handler(transaction->database->sqlite, 0, NULL, NULL);
    TRY(database_run(transaction->database, "COMMIT"));
    transaction->committed = true;
    return transaction->draft_path ? publish_draft(transaction) : NULL;
}

void transaction_start_writeback(const struct transaction *transaction)
{
    /* An existing database is left alone, since closing a descriptor of it would drop SQLite's locks. */
    if (transaction->draft_path)
        sync_file_range(transaction->draft_lock, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void transaction_end(struct transaction *transaction)
{
    if (transaction->database && !transaction->draft_path && !transaction->committed)
        database_roll_back(transaction->database);
    database_close(&transaction->database);
    discard_draft(transaction);
}
