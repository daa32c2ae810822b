/* Preloaded, it refuses the library's writes from the offset ROOM on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>

#ifndef ROOM
#define ROOM 0
#endif

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_pwrite64 && d >= ROOM) {
        errno = ENOSPC;
        return -1;
    }
    return ((__typeof__(syscall) *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}
