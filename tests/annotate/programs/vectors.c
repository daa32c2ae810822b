/* Loops that compilers vectorize. It needs no headers, so it builds for any target. */
enum { COUNT = 4096 };
float x[COUNT], y[COUNT];
int picks[COUNT];
volatile int rounds = 20000;

static inline float blend(float a, float b)
{
    return a > b ? a * b + 1 : a - b;
}

__attribute__((noinline)) float work(int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        y[i] = blend(x[picks[i]], y[i]);
    for (int i = 0; i < count; i++)
        sum += picks[i] & 1 ? x[i] : y[i];
    return sum;
}

int main(void)
{
    float sum = 0;
    while (rounds--)
        sum += work(COUNT);
    return sum > 0;
}
