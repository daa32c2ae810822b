// sparse_struct: gcc -O2
#include "../work.h"

struct account {
    long balance;
#if !CURED
    char owner[64], address[112];
#endif
    int rate;
};

static APART long interest(const struct account *accounts, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += accounts[i].balance * accounts[i].rate; // AILING
    return sum;
}

int main(void)
{
    enum { COUNT = 500000 };
    struct account *accounts = calloc(COUNT, sizeof *accounts);
    long sum = 0;
    for (long i = 0; i < COUNT; i++)
        accounts[i].balance = accounts[i].rate = (int)(i & 7);
    for (int round = 0; round < 300; round++, accounts->balance++)
        sum += interest(accounts, COUNT);
    finish((double)sum, 200);
}
