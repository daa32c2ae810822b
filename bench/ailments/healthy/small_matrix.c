// Columns of a matrix that fits the cache: gcc -O2
#include "../work.h"

enum { SIZE = 60 };
long a[SIZE][SIZE], b[SIZE][SIZE];

static __attribute__((noipa)) long trace_of_product(void)
{
    long sum = 0;
    for (int i = 0; i < SIZE; i++)
        for (int k = 0; k < SIZE; k++)
            sum += a[i][k] * b[k][i];
    return sum;
}

int main(void)
{
    long sum = 0;
    for (long round = 0; round < 600000; round++)
        sum += trace_of_product();
    finish((double)sum, 0);
}
