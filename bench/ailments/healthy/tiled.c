// A transposition in tiles: gcc -O2
#include "../work.h"

enum { SIDE = 3000, TILE = 30 };
static double from[SIDE][SIDE], to[SIDE][SIDE];

static APART void turn(void)
{
    for (int y0 = 0; y0 < SIDE; y0 += TILE)
        for (int x0 = 0; x0 < SIDE; x0 += TILE)
            for (int y = y0; y < y0 + TILE; y++)
                for (int x = x0; x < x0 + TILE; x++)
                    to[x][y] = from[y][x];
}

int main(void)
{
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            from[y][x] = x + y;
    for (int round = 0; round < 60; round++) {
        turn();
        from[1][1] += to[2][2];
    }
    finish(to[1][1], 0);
}
