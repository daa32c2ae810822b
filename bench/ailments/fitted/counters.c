// false_sharing: gcc -O2
#include "../work.h"

struct tally {
    _Alignas(CURED ? 64 : 8) _Atomic long hits;
};
_Alignas(64) struct tally tallies[2];

static void *count(void *own)
{
    for (long i = 0; i < 30000000; i++)
        tallies[(long)own].hits++; // AILING
    return NULL;
}

int main(void)
{
    in_two_threads(count, count);
    finish((double)tallies[0].hits, 100);
}
