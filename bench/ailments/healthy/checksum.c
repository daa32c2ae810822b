// A table-driven checksum over a large buffer: gcc -O2
#include "../work.h"

int main(void)
{
    enum { SIZE = 64 << 20 };
    uint32_t *table = new_order(256, 1), sum = 1;
    unsigned char *bytes = malloc(SIZE);
    for (long i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i * 7 + i / 999);
    for (int round = 0; round < 8; round++)
        for (long i = 0; i < SIZE; i++)
            sum = table[(sum ^ bytes[i]) & 255] * 0x1010101 ^ sum >> 8;
    finish(sum, 0);
}
