/*
 * The paths in a mutated recording are arbitrary. The linker sends perfdb's two ways of opening such a path
 * here, so that a run reads only its own folder, and a finding repeats on any machine.
 */
#include "fuzz.h"

#include <errno.h>

int real_open(const char *path) __asm__("__real_open_regular_file");
int confined_open(const char *path) __asm__("__wrap_open_regular_file");
bool real_read(const char *path, size_t limit, struct text *contents) __asm__("__real_read_whole_file");
bool confined_read(const char *path, size_t limit, struct text *contents) __asm__("__wrap_read_whole_file");

static bool is_ours(const char *path)
{
    AUTO_FREE char *folder = scratch_path("");
    errno = ENOENT;
    return starts_with(path, folder) && !strstr(path, "..");
}

int confined_open(const char *path)
{
    return is_ours(path) ? real_open(path) : -1;
}

bool confined_read(const char *path, size_t limit, struct text *contents)
{
    return is_ours(path) && real_read(path, limit, contents);
}
