/* Runs a function after copying its page onto anonymous memory. It serves as a library too. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { PAGE = 4096 };
struct page {
    char before[PAGE];
    volatile char flag;
    char after[PAGE - 1];
};

static struct page pages[4];

__attribute__((noinline, aligned(PAGE), section("moved"))) static void hot(int page)
{
    pages[page].flag = 1; /* the store */
}

/* It takes samples at several instructions to tell a library's code from other code. */
static volatile char fresh[7][PAGE];
__attribute__((noinline, section("moved"))) static void warm(void)
{
    fresh[1][0] = fresh[2][0] = fresh[3][0] = fresh[4][0] = fresh[5][0] = fresh[6][0] = 1;
}

/* Nothing else may share their page. */
__asm__(".pushsection moved, \"ax\"; .subsection 1; .balign 4096; .byte 0; .popsection");

static void move(void *code)
{
    static char copy[PAGE];
    memcpy(copy, code, PAGE);
    code = mmap(code, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(code, copy, PAGE);
    mprotect(code, PAGE, PROT_READ | PROT_EXEC);
}

/* With an argument, it first runs itself again from memory. */
int main(int count, char **words, char **environment)
{
    if (count > 1) {
        int copy = memfd_create("payload", 0);
        sendfile(copy, open(words[0], O_RDONLY), 0, 1 << 30);
        return fexecve(copy, (char *[]){"payload", 0}, environment);
    }
    move(hot);
    hot(count);
    warm();
    _exit(0);
}
