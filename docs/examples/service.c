/* Computes, waits and writes, each in a function of its own. Its argument multiplies the work of parse(). */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEPS = 20000000 };

static volatile unsigned long state;

static void parse(long times)
{
    for (long i = 0; i < times * STEPS; i++)
        state = state * 3 + 1;
}

static void render(void)
{
    for (long i = 0; i < STEPS; i++)
        state = state * 5 + 1;
}

static void ask_backend(void)
{
    usleep(400000);
}

static void back_off(void)
{
    usleep(200000);
}

static int send_reply(void)
{
    static const char body[4096];
    int sink = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 100; i++)
        if (write(sink, body, i % 10 ? 16 : sizeof body) < 0)
            return EXIT_FAILURE;
    return close(sink);
}

int main(int argc, char **argv)
{
    parse(argc > 1 ? strtol(argv[1], NULL, 10) : 1);
    ask_backend();
    back_off();
    render();
    return send_reply();
}
