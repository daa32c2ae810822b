#include "cli/overwrite.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "decode/records.h"
#include "perfdata/input.h"

enum content { CONTENT_OTHER, CONTENT_RECORDING, CONTENT_DATABASE, CONTENT_PACKED };
enum { LONGEST_SIGNATURE = 16 };

static bool holds_at(struct cursor bytes, size_t offset, const char *signature)
{
    return cursor_left(&bytes) >= offset + strlen(signature) &&
           memcmp(bytes.at + offset, signature, strlen(signature)) == 0;
}

/* xz, bzip2, and lz4 old and new. We do not unpack them to look inside, and no export is written in them. */
static bool is_packed(struct cursor start)
{
    return holds_at(start, 0, "\3757zXZ") || (holds_at(start, 0, "BZh") && holds_at(start, 4, "1AY&SY")) ||
           holds_at(start, 0, "\x02\x21\x4c\x18") || holds_at(start, 0, "\x04\x22\x4d\x18");
}

static enum content content_from(struct cursor start)
{
    if (cursor_left(&start) >= RECORDING_MAGIC_SIZE && is_recording_magic(start.at))
        return CONTENT_RECORDING;
    if (holds_at(start, 0, "SQLite format 3"))
        return CONTENT_DATABASE;
    return is_packed(start) ? CONTENT_PACKED : CONTENT_OTHER;
}

/* Looks through gzip and zstd, since a pprof export is gzip too. A FIFO or a device is never opened. */
static enum content content_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return CONTENT_OTHER;
    const struct monitor silent = {0};
    struct input *input = NULL;
    struct cursor start = {0};
    struct error *error = input_open(path, &silent, &input);
    if (!error)
        error = input_peek(input, LONGEST_SIGNATURE, &start);
    enum content content = error ? CONTENT_OTHER : content_from(start);
    error_free(error);
    input_close(input);
    return content;
}

/* A data.N has no signature, so the header beside it tells. A new one would be read as records too. */
static bool is_thread_file(const char *path)
{
    const char *name = base_name(path);
    uint64_t number;
    if (!starts_with(name, "data.") || !parse_unsigned(span_of(name + strlen("data.")), &number))
        return false;
    AUTO_FREE char *folder = folder_of(path);
    AUTO_FREE char *header = xformat("%s/data", folder);
    return content_of(header) == CONTENT_RECORDING;
}

/* It need not exist: SQLite would take a new file of that name for its own, and delete it. */
static bool is_side_file(const char *path)
{
    const char *suffix = strrchr(path, '-');
    if (!suffix || !has_word("-journal -wal -shm", suffix))
        return false;
    AUTO_FREE char *owner = xstrndup(path, (size_t)(suffix - path));
    return content_of(owner) == CONTENT_DATABASE;
}

/* The export is renamed into place, which heeds no mode; and access() allows root everything. */
static bool is_read_only(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (!(status.st_mode & S_IWUSR) || (access(path, W_OK) != 0 && errno == EACCES));
}

/* NULL if nothing would be lost. */
static const char *what_is_lost(const char *path, const char *database)
{
    static const char *const names[] = {
        [CONTENT_RECORDING] = "a recording",
        [CONTENT_DATABASE] = "an SQLite database",
        [CONTENT_PACKED] = "a packed file, which may be a recording",
    };
    if (same_file(path, database))
        return "the database";
    enum content content = content_of(path);
    if (content != CONTENT_OTHER)
        return names[content];
    if (is_thread_file(path))
        return "a recording: `perf record --threads` keeps its samples in the files data.N";
    if (is_side_file(path))
        return "a file that SQLite keeps beside a database";
    return is_read_only(path) ? "a read-only file" : NULL;
}

struct error *check_overwrite(const char *path, const char *database)
{
    if (!path || strcmp(path, "-") == 0)
        return NULL;
    AUTO_FREE char *target = realpath(path, NULL); /* an export follows a symbolic link */
    const char *lost = what_is_lost(target ? target : path, database);
    return lost ? usage_error("-o %s would overwrite %s. Name another file", path, lost) : NULL;
}
