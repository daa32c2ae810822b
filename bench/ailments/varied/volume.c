// large_stride: gcc -O3
#include "../work.h"

static APART void damp(float *cells, int n)
{
    for (int a = 0; a < n; a++)
        for (int y = 0; y < n; y++)
            for (int b = 0; b < n; b++) {
                int x = CURED ? b : a, z = CURED ? a : b;
                cells[(z * n + y) * n + x] = cells[(z * n + y) * n + x] * 0.5f + 1; // AILING
            }
}

int main(int count, char **words)
{
    int n = 299 + count;
    float *cells = calloc((size_t)n * n * n, sizeof *cells);
    for (int round = 0; round < 8; round++)
        damp(cells, n);
    finish(cells[5], 100);
}
