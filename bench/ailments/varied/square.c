// set_conflict: clang -O2
#include "../work.h"

enum { SIDE = 512, ROW = SIDE + (CURED ? 8 : 0) };

static APART void multiply(const double *a, const double *b, double *c)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            double sum = 0;
            for (int k = 0; k < SIDE; k++)
                sum += a[i * ROW + k] * b[k * ROW + j]; // AILING
            c[i * ROW + j] = sum;
        }
}

int main(void)
{
    double *all = malloc(sizeof(double[3][SIDE][ROW]));
    for (int i = 0; i < 3 * SIDE * ROW; i++)
        all[i] = i % 7;
    for (int round = 0; round < 6; round++)
        multiply(all, all + SIDE * ROW, all + 2 * SIDE * ROW);
    finish(all[2 * SIDE * ROW], 100);
}
