// scattered_access: gcc -O2
#include "../work.h"

enum { SIZE = 12000000, PER_ROW = 3 };

static APART void multiply(const uint32_t *starts, const uint32_t *columns, const double *x, double *y)
{
    for (int row = 0; row < SIZE; row++) {
        double sum = 0;
        for (uint32_t at = starts[row]; at < starts[row + 1]; at++)
            sum += x[columns[at]]; // AILING
        y[row] = sum;
    }
}

int main(void)
{
    uint32_t *starts = malloc((SIZE + 1) * sizeof *starts),
             *columns = malloc(SIZE * PER_ROW * sizeof *columns);
    double *x = malloc(SIZE * sizeof *x), *y = malloc(SIZE * sizeof *y);
    uint64_t seed = 1;
    for (uint32_t i = 0; i <= SIZE; i++)
        starts[i] = i * PER_ROW;
    for (uint32_t i = 0; i < SIZE * PER_ROW; i++) {
        uint64_t random = next_random(&seed);
        columns[i] = (CURED ? i / PER_ROW + random % 999 : random) % SIZE;
        x[i / PER_ROW] = i;
    }
    for (int round = 0; round < 8; round++)
        multiply(starts, columns, x, y);
    finish(y[9], 100);
}
