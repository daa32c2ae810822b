/* Each argument names a way in which a block, a mapping or a thread could escape the log. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe.h"

void sdallocx(void *block, size_t size, int flags) __attribute__((weak));
void *mallocx(size_t size, int flags) __attribute__((weak));
void *volatile kept;

SITE(first, malloc(SIZE))
SITE(second, malloc(SIZE))
SITE(regrown, reallocarray(kept, SIZE, 2))

static void churn(int count)
{
    for (int i = 0; i < count; i++)
        free(kept = malloc(64));
}

static void *in_turn(void *pause)
{
    free(probe(first()));
    churn(20000);
    usleep((useconds_t)(uintptr_t)pause);
    return probe(second());
}

static int in_sandbox(int by_syscall)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {4, rules};
    int status = 1;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (by_syscall ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter)
                   : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        return 1;
    kept = in_turn(0);
    void *inherited = kept;
    if (!fork()) {
        free(inherited);
        _exit(!probe(first()));
    }
    wait(&status);
    return status != 0;
}

static char *map(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0600);
    return ftruncate(file, SIZE) ? NULL : mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
}

int main(int count, char **words)
{
    const char *way = words[1];
    pthread_t thread;
    if (strcmp(way, "plugin") == 0) {
        void *(*replace)(void *, size_t) = dlsym(dlopen(words[2], RTLD_NOW | RTLD_DEEPBIND), "replace");
        probe(replace(probe(first()), SIZE));
    } else if (strcmp(way, "reallocarray") == 0) {
        kept = probe(first());
        probe(regrown());
    } else if (strcmp(way, "sdallocx") == 0) {
        char *old = probe(first());
        sdallocx(old, SIZE, 0);
        return probe(mallocx(SIZE, 0)) != old;
    } else if (strcmp(way, "mremap") == 0) {
        char *place = probe(map("old.bin"));
        char *elsewhere = map("new.bin");
        munmap(place, SIZE);
        probe(mremap(elsewhere, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, place));
    } else if (strcmp(way, "sandbox") == 0) {
        return in_sandbox(count > 2);
    } else {
        pthread_create(&thread, NULL, in_turn, (void *)(uintptr_t)(count > 2 ? 700000 : 0));
        pthread_join(thread, NULL);
    }
    return 0;
}
