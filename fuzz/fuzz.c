#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"

void broken_rule(const char *rule, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken rule: %s\n", file, line, rule);
    abort();
}

void require_success(struct error *error)
{
    if (error)
        broken_rule(error->message, __FILE__, __LINE__);
}

char *scratch_path(const char *name)
{
    const char *folder = getenv("FUZZ_SCRATCH");
    if (!folder)
        broken_rule("FUZZ_SCRATCH names a folder for temporary files", __FILE__, __LINE__);
    return xformat("%s/%s", folder, name);
}

char *scratch_file(const char *name, const void *bytes, size_t size)
{
    char *path = scratch_path(name);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(file >= 0 && write_fully(file, bytes, size));
    return path;
}

void touch(const void *bytes, size_t size)
{
    AUTO_FREE void *copy = xmemdup(bytes, size);
    REQUIRE(!size || memcmp(copy, bytes, size) == 0);
}

void touch_string(const char *text)
{
    if (text)
        touch(text, strlen(text) + 1);
}
