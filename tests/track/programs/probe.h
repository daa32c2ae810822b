/* probe() makes one page fault at offset AT of a block, in the function poke. A block has at least SIZE
 * bytes. */
#pragma once

#include <stdint.h>
#include <sys/mman.h>

#define APART __attribute__((noinline, unused))

enum { PAGE = 4096, AT = 2 * PAGE, SIZE = 4 * PAGE };

static APART void poke(volatile char *byte)
{
    *byte = 1;
}

static APART void *probe(void *block)
{
    char *byte = (char *)block + AT;
    madvise(byte - (uintptr_t)byte % PAGE, PAGE, MADV_DONTNEED);
    poke(byte);
    return block;
}

/* Defines a site, which no tail call hides. */
#define SITE(name, allocation)                                                                               \
    static APART char *name(void)                                                                            \
    {                                                                                                        \
        char *volatile block = (char *)(allocation);                                                         \
        return block;                                                                                        \
    }
