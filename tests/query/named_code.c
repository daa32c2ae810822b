#include "query/named_code.h"

#define CODE UINT64_C(0x7f0000000000)

void name_functions(struct gen *g, const char *names)
{
    const char *map = "";
    char *rest = keep(xstrdup(names));
    for (unsigned long long start = CODE; rest; start += 0x100)
        map = formatted("%s%llx 100 %s\n", map, start, strsep(&rest, "|"));
    write_text("perf-70.map", map);
    gen_mmap(g, .time = TIME_ZERO, .pid = NAMED_PID, .start = CODE, .length = 0x10000, .path = "//anon");
}

uint64_t in_named(size_t function)
{
    return CODE + 0x100 * function + 0x10;
}

void sample_stack(struct gen *g, const char *digits, struct gen_sample sample)
{
    uint64_t chain[64] = {CONTEXT_USER};
    size_t depth = strlen(digits);
    for (size_t i = 0; i < depth; i++)
        chain[depth - i] = in_named((size_t)(digits[i] - '0'));
    sample.pid = NAMED_PID;
    sample.ip = chain[1];
    sample.chain = (struct gen_list){chain, depth + 1};
    gen_sample_with(g, &sample);
}
