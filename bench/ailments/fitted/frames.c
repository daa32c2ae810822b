// page_faults: gcc -O2
#include "../work.h"

enum { FRAME = 40 << 20 };

static APART long render(char *frame, int number)
{
    memset(frame, number, FRAME); // AILING
    return frame[number * 999];
}

int main(void)
{
    long sum = 0;
    char *kept = CURED ? malloc(FRAME) : NULL;
    for (int number = 0; number < 60; number++) {
        char *frame = CURED ? kept : malloc(FRAME);
        sum += render(frame, number); // AILING
        if (!CURED)
            free(frame);
    }
    finish((double)sum, 300);
}
