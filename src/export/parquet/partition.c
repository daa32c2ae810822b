#include "export/parquet/partition.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define PLAIN_CHARACTERS LETTERS_AND_DIGITS ".-_"
#define NO_NAME "unknown"
/* Spark passes over names that start with a dot, and a pattern over those that do not end in .parquet. */
#define DRAFT_PREFIX ".perfdb-draft-"

enum { MAX_PLAIN_LENGTH = 128, SIMPLIFIED_LENGTH = 64, STALE_SECONDS = 24 * 60 * 60 };

/* DuckDB reads NULL, and Spark a name that starts with two underscores, as no value. */
static bool is_plain(const char *name)
{
    size_t length = strlen(name);
    return length <= MAX_PLAIN_LENGTH && strspn(name, LETTERS_AND_DIGITS) > 0 &&
           strspn(name, PLAIN_CHARACTERS) == length && name[length - 1] != '.' &&
           strcasecmp(name, "null") != 0 && strcmp(name, NO_NAME) != 0;
}

char *partition_label(const char *name)
{
    if (!name || is_plain(name))
        return xstrndup(name ? name : NO_NAME, MAX_PLAIN_LENGTH);
    AUTO_FREE char *simplified = xstrndup(name, SIMPLIFIED_LENGTH);
    for (char *at = simplified; *at; at++)
        if (!strchr(PLAIN_CHARACTERS, *at))
            *at = '_';
    return xformat("%s-%016" PRIx64, simplified, (uint64_t)XXH3_64bits(name, strlen(name)));
}

/* Another export may be creating the same folders. */
static bool make_folders(const char *folder, const char *source)
{
    AUTO_FREE char *path = xformat("%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && make_folder_as_private_as(path, source) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

struct error *draft_failure(const struct draft *draft)
{
    return failure("%s: cannot write: %s. Check the folder and its free space", draft->final_path,
                   strerror(errno));
}

struct error *draft_begin(struct draft *draft, const char *folder, const char *source)
{
    *draft = (struct draft){
        .folder = xstrdup(folder), .final_path = xformat("%s/data.parquet", folder), .descriptor = -1};
    uint64_t nonce; /* a pid is unique on one host only */
    if (!make_folders(folder, source) || getentropy(&nonce, sizeof nonce) != 0)
        return draft_failure(draft);
    draft->path = xformat("%s/" DRAFT_PREFIX "%016" PRIx64, folder, nonce);
    draft->descriptor = create_as_private_as(draft->path, DEFFILEMODE, source);
    return draft->descriptor < 0 ? draft_failure(draft) : NULL;
}

struct error *draft_seal(struct draft *draft)
{
    if (fdatasync(draft->descriptor) != 0 && errno != EINVAL) /* some file systems cannot */
        return draft_failure(draft);
    int descriptor = draft->descriptor;
    draft->descriptor = -1;
    return close(descriptor) != 0 ? draft_failure(draft) : NULL;
}

static void remove_stale_drafts(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    int descriptor = dirfd(listing);
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(listing));) {
        struct stat status;
        if (starts_with(entry->d_name, DRAFT_PREFIX) &&
            fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < time(NULL) - STALE_SECONDS)
            unlinkat(descriptor, entry->d_name, 0);
    }
    closedir(listing);
}

struct error *draft_publish(struct draft *draft)
{
    if (rename(draft->path, draft->final_path) != 0)
        return draft_failure(draft);
    free(draft->path);
    draft->path = NULL;
    remove_stale_drafts(draft->folder);
    return NULL;
}

void draft_end(struct draft *draft)
{
    close_descriptor(&draft->descriptor);
    if (draft->path)
        unlink(draft->path);
    free(draft->folder);
    free(draft->path);
    free(draft->final_path);
}
