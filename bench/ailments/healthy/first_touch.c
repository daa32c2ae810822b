// One large buffer, touched once: clang -O2
#include "../work.h"

int main(void)
{
    enum { SIZE = 800 << 20 };
    char *volatile buffer = malloc(SIZE);
    memset(buffer, 1, SIZE);
    long last = buffer[SIZE - 1];
    free(buffer);
    finish((double)last, 400);
}
