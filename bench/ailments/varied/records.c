// allocation_churn: gcc -O2
#include "../work.h"

static APART void *checked_malloc(size_t size)
{
    return malloc(size) ?: (abort(), NULL);
}

static APART long parse(const char *line, size_t length)
{
    char own[2048];
    char *copy = CURED ? own : checked_malloc(length + 1500); // AILING
    long sum = 0;
    memcpy(copy, line, length);
    for (size_t i = 0; i < length; i += 4)
        sum += ((volatile char *)copy)[i];
    if (!CURED)
        free(copy); // AILING
    return sum;
}

int main(void)
{
    long sum = 0;
    for (long i = 0; i < 50000000; i++)
        sum += parse("name=value;other=thing;and=more;to=come", 16 + i % 16);
    finish((double)sum, 200);
}
