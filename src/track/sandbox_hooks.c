/* Stands in front of the two ways to set a seccomp filter, after which the log can no longer be opened. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "track/events.h"
#include "track/next.h"

enum { MOST_ARGUMENTS = 6 };

static void before_call(long number, const long *arguments)
{
    /* Without a filter, as libseccomp calls it to probe the kernel, nothing is set. */
    bool sets = number == SYS_seccomp ? (int)arguments[0] == SECCOMP_SET_MODE_FILTER && arguments[2]
                                      : number == SYS_prctl && (int)arguments[0] == PR_SET_SECCOMP &&
                                            arguments[1] == SECCOMP_MODE_FILTER && arguments[2];
    if (!sets)
        return;
    TRACKED_CALL(call);
    int saved = errno;
    if (log_is_wanted())
        log_enter_sandbox();
    errno = saved;
}

/* This library's own system calls come here too, also while it looks another function up. */
static long pass_on(long number, const long *arguments)
{
    static any_function known;
    any_function next = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!next)
        __atomic_store_n(&known, next = as_function(dlsym(RTLD_NEXT, "syscall")), __ATOMIC_RELAXED);
    before_call(number, arguments);
    return ((long (*)(long, ...))next)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                       arguments[4], arguments[5]);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
EXPORTED long syscall(long number, ...)
{
    long arguments[MOST_ARGUMENTS];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    return pass_on(number, arguments);
}

EXPORTED int prctl(int option, ...)
{
    long arguments[MOST_ARGUMENTS] = {option};
    va_list rest;
    va_start(rest, option);
    for (int i = 1; i < MOST_ARGUMENTS - 1; i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    return (int)pass_on(SYS_prctl, arguments);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
