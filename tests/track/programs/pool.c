/* An arena that tells of its blocks. It is C99 and C++. */
#include <perfdb_pool.h>

#include "probe.h"

static char *next;

static char *take(void)
{
    char *block = next;
    next += SIZE;
    perfdb_pool_alloc(block, SIZE);
    return block;
}

SITE(arena, malloc(4 * SIZE))
SITE(apples, take())
SITE(pears, take())

int main(void)
{
    char *memory = next = arena();
    char *apple = (char *)probe(apples());
    char *pear = (char *)probe(pears());
    perfdb_pool_free(apple);
    probe(apple);
    probe(pear);
    perfdb_pool_clear(memory, 4 * SIZE);
    probe(pear);
    pear = pears();
    arena(); /* so that the heap does not shrink */
    free(memory);
    probe(pear);
    return 0;
}
