// Long steps within a small buffer: gcc -O2
#include "../work.h"

int main(void)
{
    enum { SEGMENT = 32768, PRIMES = 30000 };
    static char marks[SEGMENT];
    long count = 0;
    for (long low = 0; low < 300000000; low += SEGMENT) {
        memset(marks, 1, SEGMENT);
        for (long step = 3; step < PRIMES / 10; step += 2)
            for (long at = (step - low % step) % step; at < SEGMENT; at += step)
                marks[at] = 0;
        count += marks[1];
    }
    finish((double)count, 0);
}
