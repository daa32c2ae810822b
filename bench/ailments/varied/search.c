// scattered_access: gcc -O2
#include "../work.h"

enum { VERTICES = 6000000, DEGREE = 4 };

static APART long spread(const uint32_t (*edges)[DEGREE], int *depths, uint32_t *queue)
{
    long end = 1;
    memset(depths, -1, VERTICES * sizeof *depths);
    depths[queue[0] = 0] = 0;
    for (long at = 0; at < end; at++)
        for (int i = 0; i < DEGREE; i++) {
            uint32_t to = edges[queue[at]][i];                     // AILING
            if (depths[to] < 0)                                    // AILING
                depths[queue[end++] = to] = depths[queue[at]] + 1; // AILING
        }
    return end;
}

int main(void)
{
    uint32_t(*edges)[DEGREE] = malloc(VERTICES * sizeof *edges);
    int *depths = malloc(VERTICES * sizeof *depths);
    uint32_t *queue = malloc(VERTICES * sizeof *queue);
    uint64_t seed = 1;
    long sum = 0;
    for (long i = 0; i < VERTICES * DEGREE; i++) {
        uint64_t random = next_random(&seed);
        edges[i / DEGREE][i % DEGREE] = (CURED ? i / DEGREE + 1 + random % 50 : random) % VERTICES;
    }
    for (int round = 0; round < 5; round++)
        sum += spread(edges, depths, queue);
    finish((double)sum, 100);
}
