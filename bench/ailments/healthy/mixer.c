// Five long rows, read side by side: gcc -O2
#include "../work.h"

static APART void mix(const float *tracks, long length, int count, float *out)
{
    for (long at = 0; at < length; at++) {
        float sum = 0;
        for (int track = 0; track < count; track++)
            sum += tracks[track * length + at];
        out[at] = sum;
    }
}

int main(int count, char **words)
{
    long length = 4000000 + count * 100;
    float *all = malloc(6 * length * sizeof *all);
    for (long i = 0; i < 6 * length; i++)
        all[i] = (float)(i % 5);
    for (int round = 0; round < 100; round++)
        mix(all, length, 4 + count, all + 5 * length);
    finish(all[5 * length], 0);
}
