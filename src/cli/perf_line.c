#include "cli/perf_line.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"

/*
 * Stacks are unwound from copies, so frame pointers do not matter, and the registers come with them. The
 * copies pack well. The clock is that of `track` and of JITs.
 */
#define COMMON_WORDS "perf record --no-bpf-event -k mono -F 999 --call-graph dwarf,8192 -d --sample-cpu"
#define TIMER "-e cpu-clock"
#define AUX_GROUP(pmu) "-e {" pmu "/mem-loads-aux/," pmu "/mem-loads,ldlat=30/}:P "
#define LOADS(pmu) "-e " pmu "/mem-loads,ldlat=30/P "
#define STORES(pmu) "-e " pmu "/mem-stores/P "
#define OF_ATOMS LOADS("cpu_atom") STORES("cpu_atom")

struct method {
    const char *device; /* a path under the event sources that must be there; NULL: none */
    const char *name, *events;
};

/* Newer Intel cores give a load's latency only in a group with an auxiliary event. */
static const struct method methods[] = {
    {"cpu_core/events/mem-loads-aux", "PEBS", "-W " AUX_GROUP("cpu_core") STORES("cpu_core") OF_ATOMS TIMER},
    {"cpu_core/events/mem-loads", "PEBS", "-W " LOADS("cpu_core") STORES("cpu_core") OF_ATOMS TIMER},
    {"cpu/events/mem-loads-aux", "PEBS", "-W " AUX_GROUP("cpu") STORES("cpu") TIMER},
    {"cpu/events/mem-loads", "PEBS", "-W " LOADS("cpu") STORES("cpu") TIMER},
    {"ibs_op", "IBS", "-W --raw-samples -e ibs_op// " TIMER},
    {"ibs_op/format/swfilt", "IBS in user code", "-W -e ibs_op/swfilt/u " TIMER},
    {NULL, "the timer", TIMER}};

void perf_line_add(struct perf_line *line, const char *word)
{
    vec_push(&line->words, xstrdup(word));
}

static void add_words(struct perf_line *line, const char *words)
{
    struct span rest = span_of(words);
    for (struct span word; span_split(&rest, ' ', &word);)
        if (word.length)
            vec_push(&line->words, xstrndup(word.text, word.length));
}

static bool cpu_offers(const struct method *method)
{
    AUTO_FREE char *path =
        xformat("%s/bus/event_source/devices/%s", getenv("SYSFS_PATH") ?: "/sys", method->device ?: "");
    return !method->device || access(path, F_OK) == 0;
}

/* Returns 0 if perf records so, ENOENT if there is no perf, and else another error number. */
static int try_words(const char *words)
{
    CLEANUP(perf_line_free) struct perf_line trial = {0};
    add_words(&trial, words);
    add_words(&trial, "-N -B -o - -- true");
    vec_push(&trial.words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    pid_t child;
    int status = 0;
    int error = posix_spawnp(&child, "perf", &actions, NULL, trial.words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? error : waitpid(child, &status, 0) == child && status == 0 ? 0 : EPERM;
}

static struct error *explain_refusal(void)
{
    enum { MOST_BYTES = 64, OPEN_TO_USERS = 2 };
    AUTO_FREE char *path = xformat("%s/sys/kernel/perf_event_paranoid", getenv("PROCFS_PATH") ?: "/proc");
    AUTO_TEXT setting = {0};
    long level = read_whole_file(path, MOST_BYTES, &setting) ? strtol(text_string(&setting), NULL, 10) : 0;
    if (level > OPEN_TO_USERS)
        return failure("perf may not record, since kernel.perf_event_paranoid is %ld. Allow it with "
                       "`sudo sysctl kernel.perf_event_paranoid=2`",
                       level);
    return failure("perf cannot record here; `perf record " TIMER " -- true` tells why. A container needs "
                   "`--cap-add PERFMON`, and Ubuntu the package linux-tools-$(uname -r)");
}

/* Not every perf is built with zstd, and build ids come with the mappings only from Linux 5.12 on. Without
 * the right to see the kernel, perf does not always fall back to user code by itself. */
static int try_method(const struct method *method, struct perf_line *line)
{
    static const char *const extras[] = {"-z --buildid-mmap", "-z", "--buildid-mmap", ""};
    int error = 0;
    for (size_t i = 0; i < 2 * LENGTH(extras) && error != ENOENT; i++) {
        const char *extra = extras[i / 2];
        AUTO_FREE char *words = xformat(COMMON_WORDS " %s %s %s", i % 2 ? "--all-user --user-callchains" : "",
                                        extra, method->events);
        error = try_words(words);
        if (error)
            continue;
        add_words(line, words);
        text_add(&line->reasons,
                 i % 2 ? "Time in the kernel is left out, since this user may not sample it.\n" : "");
        if (!starts_with(extra, "-z"))
            text_add(&line->reasons,
                     "This perf cannot compress, so the file grows by 8 MB for each second of a CPU.\n");
        break;
    }
    return error;
}

struct error *choose_perf_line(struct perf_line *line)
{
    const char *refused = NULL;
    for (const struct method *method = methods; method < methods + LENGTH(methods); method++) {
        int error = cpu_offers(method) ? try_method(method, line) : ENODEV;
        if (error == ENOENT)
            return failure("perf is not installed. On Debian it is in the package linux-perf, on Ubuntu in "
                           "linux-tools-generic, and on Fedora in perf");
        refused = error && error != ENODEV ? method->name : refused;
        if (error)
            continue;
        if (method->device)
            text_format(&line->reasons, "%s measures the accesses, and a timer beside it the time.\n",
                        method->name);
        else if (refused)
            text_format(&line->reasons,
                        "The CPU has %s, but perf could not use it; as root or with "
                        "`sysctl kernel.perf_event_paranoid=0` it may. So accesses are inferred from a "
                        "timer's samples.\n",
                        refused);
        else
            text_add(
                &line->reasons,
                "This machine has neither PEBS nor IBS, so accesses are inferred from a timer's samples.\n");
        return NULL;
    }
    return explain_refusal();
}

void perf_line_free(struct perf_line *line)
{
    vec_each (word, &line->words)
        free(*word);
    vec_free(&line->words);
    vec_free(&line->reasons);
}
