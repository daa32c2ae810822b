/* Prints what a program could notice of being tracked. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

void __register_frame(void *tables);

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count)
{
    (void)context;
    ++*(int *)count;
    return _URC_NO_REASON;
}

/* As a JIT compiler does. The unwinder then allocates while it holds its lock. */
static void unwind_beside_generated_code(void)
{
    /* A common entry without additions, one for 16 bytes at 0x1000, and the end. */
    static uint32_t tables[] = {12, 0, 0x78010001, 16, 20, 20, 0x1000, 0, 16, 0, 0};
    int count = 0;
    __register_frame(tables);
    _Unwind_Backtrace(count_frame, &count);
    printf("frames %d\n", count);
}

int main(void)
{
    printf("errno at the start %d\n", errno);
    printf("no error of the linker %d\n", !dlerror());
    dlopen("./absent.so", RTLD_NOW);
    free(aligned_alloc(64, 64));
    printf("the linker says %s\n", dlerror() ?: "nothing");
    int changes = 0;
    for (int i = 0; i < 20000; i++) {
        errno = EDOM;
        free(realloc(malloc(10), 100));
        changes += errno != EDOM;
    }
    printf("errno changed %d times\n", changes);
    void *block = malloc(SIZE_MAX / 2);
    printf("malloc %p %d\n", block, errno);
    block = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, -1, 0);
    printf("mmap %p %d\n", block, errno);
    printf("posix_memalign %d\n", posix_memalign(&block, 3, 8));
    printf("descriptor %d\n", open("/dev/null", O_RDONLY));
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++)
        printf("%d%d ", signal(number, SIG_DFL) == SIG_IGN, sigismember(&blocked, number));
    alarm(20);
    unwind_beside_generated_code();
    return 7;
}
