/*
 * A library to preload, which makes one thing go wrong at a chosen moment. FAULT names the thing, and
 * FAULT_AT counts the calls that change a file or, for "memory", the allocations. With FAULT_AT=0 nothing
 * goes wrong, and the number of such calls is printed at the end.
 */
#undef _FILE_OFFSET_BITS /* the 64-bit names are spelled out below */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The functions that are replaced have no place for a context. */
static const char *fault = "";
static long moment;
static atomic_long calls;

__attribute__((constructor)) static void read_plan(void)
{
    moment = strtol(getenv("FAULT_AT") ?: "0", NULL, 10);
    fault = getenv("FAULT") ?: "";
}

__attribute__((destructor)) static void tell_count(void)
{
    if (!moment)
        fprintf(stderr, "moments: %ld\n", atomic_load(&calls));
}

static bool is(const char *name)
{
    return strcmp(fault, name) == 0;
}

/* A disk stays full. The other faults strike once. */
static bool change_fails(bool needs_space)
{
    if (is("memory"))
        return false;
    long call = atomic_fetch_add(&calls, 1) + 1;
    if (call == moment && (is("kill") || is("interrupt")))
        kill(getpid(), is("kill") ? SIGKILL : SIGINT);
    bool fails = is("full") ? moment && call >= moment && needs_space : is("io") && call == moment;
    if (fails)
        errno = is("full") ? ENOSPC : EIO;
    return fails;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    bool grows = offset + (off64_t)size > lseek64(file, 0, SEEK_END);
    return change_fails(grows) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

int fsync(int file)
{
    return change_fails(false) ? -1 : (int)syscall(SYS_fsync, file);
}

int fdatasync(int file)
{
    return fsync(file);
}

int renameat2(int old_folder, const char *old_path, int folder, const char *path, unsigned flags)
{
    return change_fails(true) ? -1 : (int)syscall(SYS_renameat2, old_folder, old_path, folder, path, flags);
}

#ifdef INJECT_INTO_MALLOC
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *pointer, size_t size) __asm__("__libc_realloc");

static bool allocation_fails(void)
{
    if (!is("memory") || atomic_fetch_add(&calls, 1) + 1 != moment)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return allocation_fails() ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : libc_calloc(count, size);
}

void *realloc(void *pointer, size_t size)
{
    return allocation_fails() ? NULL : libc_realloc(pointer, size);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
