// A stencil whose planes are a power of two apart: gcc -O3
#include "../work.h"

enum { SIDE = 256 };
static float from[SIDE][SIDE][SIDE], to[SIDE][SIDE][SIDE];

int main(void)
{
    memset(from, 0x3e, sizeof from);
    for (int round = 0; round < 120; round++, from[9][9][9] = to[9][9][9])
        for (int z = 1; z < SIDE - 1; z++)
            for (int y = 1; y < SIDE - 1; y++)
                for (int x = 1; x < SIDE - 1; x++)
                    to[z][y][x] =
                        from[z - 1][y][x] + from[z + 1][y][x] + from[z][y - 1][x] + from[z][y + 1][x];
    finish(to[5][5][5], 0);
}
