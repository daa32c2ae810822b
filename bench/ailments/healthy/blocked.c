// A product of large matrices, in tiles: clang -O2
#include "../work.h"

static APART void multiply(const double *a, const double *b, double *c, int n, int tile)
{
    for (int i0 = 0; i0 < n; i0 += tile)
        for (int j0 = 0; j0 < n; j0 += tile)
            for (int k0 = 0; k0 < n; k0 += tile)
                for (int i = i0; i < i0 + tile; i++)
                    for (int j = j0; j < j0 + tile; j++) {
                        double sum = 0;
                        for (int k = k0; k < k0 + tile; k++)
                            sum += a[i * n + k] * b[k * n + j];
                        c[i * n + j] += sum;
                    }
}

int main(int count, char **words)
{
    int n = 1399 + count;
    double *all = malloc(3 * sizeof *all * n * n);
    for (int i = 0; i < 3 * n * n; i++)
        all[i] = i % 7;
    multiply(all, all + n * n, all + 2 * n * n, n, 39 + count);
    finish(all[2 * n * n], 0);
}
