// large_stride: clang -O2
#include "../work.h"

static APART void add_columns(double **table, int size, double *sums)
{
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++) {
            int row = CURED ? a : b, column = CURED ? b : a;
            sums[column] += table[row][column]; // AILING
        }
}

int main(int count, char **words)
{
    int size = 3999 + count;
    double **table = malloc(size * sizeof *table);
    double *sums = calloc(size, sizeof *sums);
    for (int row = 0; row < size; row++)
        table[row] = malloc(size * sizeof **table);
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            table[row][column] = row + column;
    for (int round = 0; round < 15; round++)
        add_columns(table, size, sums);
    finish(sums[3], 100);
}
