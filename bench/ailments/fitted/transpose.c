// set_conflict: gcc -O2
#include "../work.h"

enum { SIZE = 512 };
double from[SIZE][SIZE + (CURED ? 8 : 0)], to[SIZE][SIZE + (CURED ? 8 : 0)];

static APART void transpose(void)
{
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            to[i][j] = from[j][i]; // AILING
}

int main(void)
{
    memset(from, 1, sizeof from);
    for (int round = 0; round < 2000; round++)
        transpose();
    finish(to[1][2], 150);
}
