#include "symbols/debuginfod.h"

#include <dlfcn.h>

#include "base/file.h"

/* It stays loaded, since the libraries beneath it do not survive being unloaded. */
static void *load_library(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);
}

struct error *debuginfod_check(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !*servers)
        return failure("--debuginfod: DEBUGINFOD_URLS is not set. Set it to the servers to ask");
    return load_library() ? NULL
                          : failure("--debuginfod: its client library is missing. Install libdebuginfod1");
}

char *debuginfod_fetch(const struct build_id *id, enum debuginfod_file which)
{
    void *library = load_library();
    if (!library)
        return NULL;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    int (*find)(void *, const unsigned char *, int, char **) = dlsym(
        library, which == DEBUGINFOD_EXECUTABLE ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
    void *client = begin && end && find ? begin() : NULL;
    if (!client)
        return NULL;
    char *path = NULL;
    AUTO_CLOSE int descriptor = find(client, id->bytes, id->size, &path);
    end(client);
    return descriptor >= 0 ? path : NULL;
}
