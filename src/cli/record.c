/* `record`: runs the best `perf record` line, and imports its file. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/perf_line.h"
#include "export/output.h"

struct options {
    const char *name;
    struct strings labels;
    uint64_t pid, duration;
    bool track, dry_run;
};

static const struct option_info options[] = {
    NAMING_OPTIONS(struct options),
    {"track", NULL, INTO(struct options, track), "log the allocations too, as `perfdb track` does"},
    {"pid", "N", INTO(struct options, pid), "record this running process, and no COMMAND", .letter = 'p',
     .least = 1, .most = INT32_MAX},
    {"duration", "SECONDS", INTO(struct options, duration), "for how long to record it", .least = 1,
     .most = INT32_MAX},
    {"dry-run", NULL, INTO(struct options, dry_run),
     "print the line and why it was chosen, and record nothing"}};

/* perf would leave an empty recording of a program that it cannot start. */
static bool can_run(const char *program)
{
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    struct span rest = span_of(getenv("PATH") ?: "/usr/bin:/bin");
    for (struct span folder; span_split(&rest, ':', &folder);) {
        AUTO_FREE char *path =
            xformat("%.*s%s%s", (int)folder.length, folder.text, folder.length ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return true;
    }
    return false;
}

static struct error *check_request(const struct invocation *invocation, const char *path)
{
    const struct options *asked = invocation->options;
    if (!asked->pid == !invocation->operands.count)
        return usage_error("`record` takes either -- COMMAND, or -p PID --duration SECONDS");
    if (!asked->pid != !asked->duration)
        return usage_error("-p PID and --duration SECONDS go together");
    if (asked->pid && asked->track)
        return usage_error("--track has to start the program, so it does not go with -p");
    if (same_text(path, "-") || same_text(path, invocation->arguments.general.database) ||
        same_file(path, invocation->arguments.general.database))
        return usage_error("-o names the file for perf to write, which is neither - nor the database");
    if (asked->pid && kill((pid_t)asked->pid, 0) != 0)
        return failure("cannot record process %llu: %s. Name a running one of your own",
                       (unsigned long long)asked->pid, strerror(errno));
    return check_naming(asked->name, asked->labels);
}

static void add_number(struct perf_line *line, uint64_t number)
{
    vec_push(&line->words, xformat("%llu", (unsigned long long)number));
}

static void add_target(const struct invocation *invocation, const char *path, struct perf_line *line)
{
    const struct options *asked = invocation->options;
    perf_line_add(line, "-o");
    perf_line_add(line, path);
    if (invocation->console.quiet || invocation->console.writes_json)
        perf_line_add(line, "--quiet");
    if (asked->pid) {
        perf_line_add(line, "-p");
        add_number(line, asked->pid);
    }
    perf_line_add(line, "--");
    if (asked->pid) {
        perf_line_add(line, "sleep");
        add_number(line, asked->duration);
    }
    if (asked->track) {
        vec_push(&line->words, realpath("/proc/self/exe", NULL) ?: xstrdup("perfdb"));
        perf_line_add(line, "track");
        perf_line_add(line, "--");
    }
    vec_each (word, &invocation->operands)
        perf_line_add(line, *word);
}

/* Ctrl-C ends the recording and not perfdb, so a signal to stop is only handed on. */
static struct error *run_perf(const struct invocation *invocation, struct perf_line *line, int *status,
                              bool *was_stopped)
{
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGCHLD, 0}; *number; number++)
        sigaddset(&awaited, *number);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    signal(SIGPIPE, invocation->on_broken_pipe);
    signal(SIGXFSZ, invocation->on_large_file);
    vec_push(&line->words, NULL);
    pid_t perf;
    int error = posix_spawnp(&perf, "perf", NULL, &attributes, line->words.items, environ);
    posix_spawnattr_destroy(&attributes);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    while (!error && waitpid(perf, status, WNOHANG) == 0) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            *was_stopped = kill(perf, SIGINT) == 0;
    }
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error ? failure("cannot run perf: %s", strerror(error)) : NULL;
}

static struct error *show_line(struct invocation *invocation, const struct perf_line *line)
{
    AUTO_TEXT command = {0};
    vec_each (word, &line->words) {
        text_add(&command, command.count ? " " : "");
        text_add_shell_word(&command, *word);
    }
    AUTO_TEXT shown = {0};
    text_add_printable(&shown, span_of(text_string(&command)));
    text_format(&shown, "\n%.*s", (int)line->reasons.count, line->reasons.items);
    if (!((const struct options *)invocation->options)->dry_run) {
        if (!invocation->console.quiet)
            console_write(&invocation->console,
                          NOTE("recording_started", NAMED("command", text_string(&command))),
                          text_string(&shown));
        return NULL;
    }
    AUTO_OUTPUT output = {0};
    TRY(output_open(&output, NULL, NULL));
    output_format(&output, "%s", text_string(&shown));
    return output_finish(&output, NULL);
}

struct error *run_record(struct invocation *invocation)
{
    const struct options *asked = invocation->options;
    const char *path = invocation->arguments.general.output ?: "perf.data";
    CLEANUP(perf_line_free) struct perf_line line = {0};
    TRY(check_request(invocation, path));
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no child tells its status */
    TRY(choose_perf_line(&line));
    add_target(invocation, path, &line);
    TRY(show_line(invocation, &line));
    if (asked->dry_run)
        return NULL;
    if (!asked->pid && !can_run(invocation->operands.items[0]))
        return failure("%s: there is no such program, or it may not be run. Give its path, as in ./program",
                       invocation->operands.items[0]);
    uint64_t earlier = modified_at(path);
    int status = 0;
    bool was_stopped = false;
    TRY(run_perf(invocation, &line, &status, &was_stopped));
    if (!modified_at(path) || modified_at(path) == earlier)
        return failure("%s: perf did not write it, so nothing was imported. Check the command, and that the "
                       "folder can be written",
                       path);
    TRY(import_recorded(invocation, path, asked->name, asked->labels));
    if (status == 0 || was_stopped)
        return NULL;
    return failure("the command %s %d. What was recorded is imported",
                   WIFEXITED(status) ? "ended with status" : "was ended by signal",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

const struct manual record_manual = {
    "record",
    "[-- COMMAND...]",
    "Record a program with the best that this machine has, and import it",
    "output",
    "It picks a `perf record` line, prints it, runs it, and imports the file, which is perf.data or that of "
    "-o. "
    "With PEBS or IBS the accesses are measured; elsewhere they are inferred from a timer's samples. "
    "Ctrl-C ends the recording. If COMMAND fails, the recording is still imported, and the status is 1.\n\n"
    "Examples:\n"
    "  perfdb record -- ./program input.txt\n"
    "  perfdb record --track --name before -- ./program\n"
    "  perfdb record -p 4242 --duration 10\n",
    .options = OPTIONS(options, struct options),
    .max_operands = SIZE_MAX};
