/* Blocks that come through wrappers, from a pool, and from a constructor; and a buffer that is copied into.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

struct store {
    char *bytes;
    void *chunk;
};

APART void *checked(size_t size)
{
    void *block = malloc(size);
    if (!block)
        block = malloc(size);
    if (!block)
        abort();
    return block;
}

APART void *with_header(size_t size)
{
    size_t *header = checked(size + 16);
    *header = size;
    return header + 2;
}

static inline __attribute__((always_inline)) void *inlined(size_t size)
{
    return with_header(size);
}

APART void *from_pool(struct store *store, size_t size)
{
    void *chunk = checked(size);
    store->chunk = chunk;
    return chunk;
}

APART struct store *new_store(size_t size)
{
    struct store *volatile store = checked(size);
    return store;
}

APART void *replace(void *old, size_t size)
{
    free(old);
    void *volatile block = malloc(size);
    return block;
}

APART void fill(struct store *store)
{
    store->bytes[AT] = 1;
}

struct store the_store;

SITE(plain, checked(SIZE))
SITE(nested, inlined(SIZE))
SITE(pooled, from_pool(&the_store, SIZE))
SITE(constructed, new_store(SIZE))
SITE(replaced, replace(NULL, SIZE))
SITE(buffer, checked((size_t)64 * SIZE))

int main(int count, char **words)
{
    mallopt(M_PERTURB, 0); /* or malloc() would take the buffer's faults */
    probe(plain());
    probe(nested());
    probe(pooled());
    probe(constructed());
    probe(replaced());
    the_store.bytes = buffer();
    fill(&the_store);
    memcpy(the_store.bytes + SIZE, words[0], (size_t)count + 1);
}
