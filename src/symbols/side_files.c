#include "symbols/side_files.h"

#include <inttypes.h>
#include <sys/stat.h>

char *jit_list_path(int32_t pid)
{
    return xformat("/tmp/perf-%" PRId32 ".map", pid);
}

bool announces_jitdump(const struct mmap_record *mmap)
{
    if (!mmap->executable || !span_ends_with(mmap->path, ".dump"))
        return false;
    AUTO_FREE char *path = xstrndup(mmap->path.text, mmap->path.length);
    return starts_with(base_name(path), "jit-");
}

/* Takes over `path`. */
static char *if_present(const struct symbol_options *options, char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && may_open(options, path))
        return path;
    free(path);
    return NULL;
}

/* A copy goes before the recorded path, which a later process with the same pid may have written. */
char *find_side_file(const struct symbol_options *options, const char *recording, const char *recorded)
{
    AUTO_FREE char *beside = recording ? folder_of(recording) : NULL;
    char *path = NULL;
    vec_each (folder, &options->binary_folders)
        path = path ? path : if_present(options, xformat("%s/%s", *folder, base_name(recorded)));
    if (!path && options->symfs)
        path = if_present(options, xformat("%s%s", options->symfs, recorded));
    if (!path && beside)
        path = if_present(options, xformat("%s/%s", beside, base_name(recorded)));
    return path || options->symfs ? path : if_present(options, xstrdup(recorded));
}
