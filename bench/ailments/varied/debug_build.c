// sparse_struct: gcc -O0
#include "../work.h"

struct row {
    long key;
    char payload[CURED ? 0 : 504];
};

static struct row rows[400000];

static long count_above(long key)
{
    long count = 0;
    for (int i = 0; i < 400000; i++)
        if (rows[i].key > key) // AILING
            count++;
    return count;
}

int main(void)
{
    long sum = 0;
    for (int i = 0; i < 400000; i++)
        rows[i].key = i;
    for (int round = 0; round < 400; round++)
        sum += count_above(round);
    finish((double)sum, 30);
}
