// A short shuffled program that is run again and again: clang -O2
#include "../work.h"

struct op {
    const struct op *next;
    int code, operand;
};

int main(void)
{
    static struct op ops[4000];
    uint32_t *order = new_order(4000, 1);
    long stack[16] = {0};
    for (int i = 0; i < 4000; i++)
        ops[order[i]] = (struct op){&ops[order[(i + 1) % 4000]], i % 3, i % 16};
    const struct op *op = ops;
    for (long i = 0; i < 300000000; i++, op = op->next)
        stack[op->operand] += op->code ? i : stack[(op->operand + 1) % 16];
    finish((double)stack[1], 0);
}
