/* Runs a program and collects what it wrote. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pty.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "support/harness.h"

static int memory_file(const char *contents)
{
    int descriptor = memfd_create("test", MFD_CLOEXEC);
    ck_assert(descriptor >= 0 && write_fully(descriptor, contents, strlen(contents)));
    lseek(descriptor, 0, SEEK_SET);
    return descriptor;
}

static const char *read_to_end(int descriptor, size_t *size)
{
    struct text text = {0};
    char buffer[1 << 14];
    for (ssize_t got; (got = read(descriptor, buffer, sizeof buffer)) > 0;)
        text_add_bytes(&text, buffer, (size_t)got);
    *size = text.count;
    return keep(text_release(&text));
}

/* Returns the end that we read, and sets the program's. */
static int open_output(bool terminal, int *theirs)
{
    int ends[2] = {-1, -1};
    if (terminal && openpty(&ends[0], &ends[1], NULL, NULL, &(struct winsize){.ws_col = 120}) != 0)
        skip("there is no pseudo-terminal");
    ck_assert(terminal || pipe2(ends, O_CLOEXEC) == 0);
    *theirs = ends[1];
    return ends[0];
}

static _Noreturn void become(const char *const *arguments, int in, int out, int err)
{
    dup2(in, STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    execvp(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(127);
}

struct outcome run_with(struct launch launch, const char *const *arguments)
{
    int theirs;
    AUTO_CLOSE int out = open_output(launch.terminal, &theirs);
    AUTO_CLOSE int in = memory_file(launch.input ?: "");
    AUTO_CLOSE int err = memory_file("");
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (!child)
        become(arguments, in, theirs, launch.terminal ? theirs : err);
    close(theirs);
    struct outcome outcome = {0};
    outcome.out = read_to_end(out, &outcome.out_size);
    int status;
    struct rusage usage;
    ck_assert_int_eq(wait4(child, &status, 0, &usage), child);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    outcome.peak_kib = usage.ru_maxrss;
    lseek(err, 0, SEEK_SET);
    outcome.err = read_to_end(err, &(size_t){0});
    return outcome;
}

void need_program(const char *name)
{
    if (run("bash", "-c", "command -v \"$0\"", name).status != 0)
        skip("%s is not installed", name);
}

/* A test has its own HOME, where rustup would find no toolchain. */
void need_rust(void)
{
    const struct passwd *user = getpwuid(getuid());
    if (user)
        setenv("RUSTUP_HOME", formatted("%s/.rustup", user->pw_dir), false);
    if (shell("rustc --version").status != 0)
        skip("there is no working rustc");
}

bool has_plain_memory(void)
{
    return !dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size");
}

void need_plain_memory(void)
{
    if (!has_plain_memory())
        skip("a sanitizer manages memory");
}
