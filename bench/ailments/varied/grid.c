// large_stride: gcc -O2
#include "../work.h"

enum { SIDE = 3000 };
static float grid[SIDE][SIDE], next[SIDE][SIDE];

static APART void relax(void)
{
    for (int a = 1; a < SIDE - 1; a++)
        for (int b = 1; b < SIDE - 1; b++) {
            int y = CURED ? a : b, x = CURED ? b : a;
            next[y][x] = (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]) / 4; // AILING
        }
}

int main(void)
{
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            grid[y][x] = (float)(x ^ y);
    for (int round = 0; round < 25; round++) {
        relax();
        grid[5][5] = next[5][5];
    }
    finish(next[9][9], 200);
}
