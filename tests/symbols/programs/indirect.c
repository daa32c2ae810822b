/* Spends its time calling an indirect function, through the stub that the linker makes for it. */
static int plain(int value)
{
    return value + 1;
}

static int (*choose(void))(int)
{
    return plain;
}

static int step(int value) __attribute__((ifunc("choose")));

__attribute__((noinline)) int work(void)
{
    int value = 0;
    while (value < 60000000)
        value = step(value);
    return value;
}

int main(void)
{
    return !work();
}
