// allocation_churn: clang -O2
#include "../work.h"

struct message {
    long kind, length;
    char text[48];
};

static APART long handle(const struct message *message)
{
    return message->text[message->length & 31] + message->kind;
}

int main(void)
{
    static struct message pool[64];
    struct message *waiting[64];
    long sum = 0;
    for (long round = 0; round < 700000; round++) {
        for (int i = 0; i < 64; i++) {
            waiting[i] = CURED ? &pool[i] : malloc(sizeof *waiting[i]); // AILING
            *waiting[i] = (struct message){round, i, "hello"};
        }
        for (int i = 0; i < 64; i++) {
            sum += handle(waiting[i]);
            if (!CURED)
                free(waiting[i]); // AILING
        }
    }
    finish((double)sum, 150);
}
