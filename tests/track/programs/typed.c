/* One field is written by its type, and others through a pointer to bytes. */
#include <stdlib.h>

#include "probe.h"

struct ledger {
    char title[AT];
    long total;
    char notes[2 * PAGE - 8];
    long count;
    char rest[SIZE];
};

APART void add(struct ledger *ledger)
{
    ledger->count = 1;
}

SITE(open_ledger, malloc(sizeof(struct ledger)))
SITE(open_buffer, malloc(sizeof(struct ledger)))

int main(void)
{
    probe(open_buffer());
    for (volatile int i = 0; i < 3; i++) {
        struct ledger *ledger = probe(open_ledger());
        madvise((char *)&ledger->count - (uintptr_t)&ledger->count % PAGE, PAGE, MADV_DONTNEED);
        add(ledger);
    }
}
