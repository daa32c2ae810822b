/* `track`: becomes another program, with the library of src/track preloaded. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/allocation_log.h"
#include "base/file.h"
#include "base/parse.h"
#include "cli/commands.h"

#define LIBRARY_NAME "libperfdb-track.so"
#define DEFAULT_FOLDER "perf.allocations"

/* Beside the program in a build folder, or where it was installed; an installation may have been moved. */
static struct error *find_library(struct text *path)
{
    static const char *const places[] = {"src/track", "../" PERFDB_TRACK_FOLDER};
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *folder = folder_of(program ? program : ".");
    for (size_t i = 0; i <= LENGTH(places) && !path->count; i++) {
        AUTO_FREE char *place = i < LENGTH(places) ? xformat("%s/%s/" LIBRARY_NAME, folder, places[i])
                                                   : xstrdup(PERFDB_TRACK_PATH "/" LIBRARY_NAME);
        AUTO_FREE char *found = realpath(place, NULL);
        text_add(path, found ? found : "");
    }
    if (!path->count)
        return failure(PERFDB_TRACK_PATH
                       "/" LIBRARY_NAME
                       ": it is missing. Install perfdb again; tracking needs a 64-bit build");
    return strpbrk(text_string(path), " :") ? failure("%s: LD_PRELOAD cannot hold a path with a space or a "
                                                      "colon. Install perfdb in another folder",
                                                      text_string(path))
                                            : NULL;
}

static struct error *prepare_folder(const char *folder)
{
    struct stat status;
    bool is_there = mkdir(folder, 0700) == 0 || errno == EEXIST;
    AUTO_FREE char *whole = is_there ? realpath(folder, NULL) : NULL;
    if (whole && stat(whole, &status) == 0 && !S_ISDIR(status.st_mode))
        errno = ENOTDIR;
    else if (whole && access(whole, W_OK | X_OK) == 0 && setenv(LOG_FOLDER_VARIABLE, whole, true) == 0)
        return NULL;
    return failure("%s: cannot write logs there: %s. Name another folder with -o", folder, strerror(errno));
}

struct options {
    uint64_t min_size;
};

static const struct option_info options[] = {{"min-size", "BYTES", INTO(struct options, min_size),
                                              "leave smaller blocks out",
                                              .takes = "a number of bytes, such as 256"}};

static struct error *prepare_environment(const char *folder, uint64_t min_size)
{
    AUTO_TEXT preloads = {0};
    TRY(find_library(&preloads));
    TRY(prepare_folder(folder ?: DEFAULT_FOLDER));
    const char *others = getenv("LD_PRELOAD");
    if (others && *others)
        text_add_item(&preloads, ":", others);
    AUTO_FREE char *bytes = xformat("%llu", (unsigned long long)min_size);
    if (setenv("LD_PRELOAD", text_string(&preloads), true) != 0 ||
        setenv(LOG_MIN_SIZE_VARIABLE, bytes, true) != 0)
        out_of_memory();
    return NULL;
}

struct error *run_track(struct invocation *invocation)
{
    TRY(prepare_environment(invocation->arguments.general.output,
                            ((const struct options *)invocation->options)->min_size));
    AUTO_FREE char **words = xcalloc(invocation->operands.count + 1, sizeof *words);
    memcpy(words, invocation->operands.items, invocation->operands.count * sizeof *words);
    signal(SIGPIPE, invocation->on_broken_pipe);
    signal(SIGXFSZ, invocation->on_large_file);
    execvp(words[0], words);
    return failure("%s: cannot run it: %s. Name a program after `--`", words[0], strerror(errno));
}

const struct manual track_manual = {"track",
                                    "-- COMMAND...",
                                    "Run a program and log its allocations, under perf",
                                    "output",
                                    "It logs the malloc family, new and delete, and mmap, each with its "
                                    "time and stack, in the folder " DEFAULT_FOLDER " or that of -o. "
                                    "Record with `-k mono`. The recording then tells `import` where the "
                                    "logs are, and samples get their block and its alloc_site. "
                                    "A statically linked or set-uid program cannot be tracked.\n\n"
                                    "Examples:\n"
                                    "  perf mem record -k mono -- perfdb track -- ./server\n"
                                    "  perfdb import\n"
                                    "  perfdb mem --by alloc_site\n",
                                    .options = OPTIONS(options, struct options),
                                    1,
                                    SIZE_MAX};
