// set_conflict: gcc -O2
#include "../work.h"

enum { SIDE = 2048 };
static int table[SIDE][SIDE + (CURED ? 16 : 0)];

static APART long is_symmetric(void)
{
    long differences = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < y; x++)
            differences += table[y][x] != table[x][y]; // AILING
    return differences;
}

int main(void)
{
    long sum = 0;
    memset(table, 1, sizeof table);
    for (int round = 0; round < 150; round++, table[round][0]++)
        sum += is_symmetric();
    finish((double)sum, 100);
}
