/* A loop for each way through memory. Nothing runs them: the tests put samples on their loads. */
struct node {
    struct node *next;
    long value;
};

struct account {
    long balance;
    char owner[240];
    long rate;
};

long chase(const struct node *node)
{
    long count = 0;
    for (; node; node = node->next) /* chase's load */
        count++;
    return count;
}

long stream(const long *values, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum ^= values[i]; /* stream's load */
    return sum;
}

long column(const long (*rows)[1001], long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum ^= rows[i][3]; /* column's load */
    return sum;
}

long even_column(const long (*rows)[1024], long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum ^= rows[i][3]; /* even_column's load */
    return sum;
}

long backwards(const long *values, long count)
{
    long sum = 0;
    while (count--)
        sum ^= values[count];
    return sum;
}

long hashed(const long *table, unsigned long key, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++, key = key * 6364136223846793005 + 1)
        sum ^= table[key >> 38]; /* hashed's load */
    return sum;
}

long polled(const volatile long *flag, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += *flag;
    return sum;
}

void spin(int *lock)
{
    for (int i = 0; i < 9; i++, *(volatile int *)lock = 0)
        while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
            while (*(volatile int *)lock)
                __builtin_ia32_pause();
}

long interest(const struct account *accounts, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum ^= accounts[i].balance * accounts[i].rate; /* interest's load */
    return sum;
}

long once(const long *value)
{
    return *value;
}

unsigned long compute(unsigned long x, long count)
{
    while (count--)
        x = (x ^ x >> 13) * 77;
    return x;
}

int main(void)
{
    return 0;
}
