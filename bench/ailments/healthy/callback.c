// A function that uses all of each large struct: gcc -O2
#include "../work.h"

struct sample {
    double parts[12];
};

static APART double energy(const struct sample *sample)
{
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += sample->parts[i] * sample->parts[i];
    return sum;
}

int main(void)
{
    enum { COUNT = 2000000 };
    struct sample *samples = malloc(COUNT * sizeof *samples);
    double sum = 0;
    memset(samples, 0x3f, COUNT * sizeof *samples);
    for (int round = 0; round < 120; round++, samples[1].parts[0]++)
        for (long i = 0; i < COUNT; i++)
            sum += energy(&samples[i]);
    finish(sum, 0);
}
