// large_stride: clang -O3
#include "../work.h"

enum { ROWS = 6000, COLUMNS = 5000 };

static APART void paint(unsigned char (*pixels)[COLUMNS][3], int shade)
{
    for (int a = 0; a < (CURED ? ROWS : COLUMNS); a++)
        for (int b = 0; b < (CURED ? COLUMNS : ROWS); b++)
            for (int channel = 0; channel < 3; channel++)
                pixels[CURED ? a : b][CURED ? b : a][channel] = shade + channel + a; // AILING
}

int main(void)
{
    unsigned char(*pixels)[COLUMNS][3] = malloc(ROWS * sizeof *pixels);
    for (int shade = 0; shade < 10; shade++)
        paint(pixels, shade);
    finish(pixels[4][4][1], 100);
}
