// large_stride: clang -O2
#include "../work.h"

static APART void sum_columns(const float *grid, long rows, long columns, float *sums)
{
#if CURED
    for (long row = 0; row < rows; row++)
        for (long column = 0; column < columns; column++)
#else
    for (long column = 0; column < columns; column++)
        for (long row = 0; row < rows; row++)
#endif
            sums[column] += grid[row * columns + column]; // AILING
}

int main(int count, char **words)
{
    long rows = 30000, columns = 999 + count;
    float *grid = malloc((size_t)(rows * columns) * sizeof *grid),
          *sums = calloc((size_t)columns, sizeof *sums);
    memset(grid, !words, (size_t)(rows * columns) * sizeof *grid);
    for (int round = 0; round < 10; round++)
        sum_columns(grid, rows, columns, sums);
    finish(sums[3], 200);
}
