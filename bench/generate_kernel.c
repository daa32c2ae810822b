/* Writes a recording with one exact sample at each kernel address on the standard input, in hexadecimal. */
#include <stdio.h>
#include <stdlib.h>

#include "support/hardware.h"

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: generate-kernel BUILD_ID FILE < ADDRESSES\n", stderr);
        return 2;
    }
    struct gen *g = gen_open(words[2], .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_build_id(g, "[kernel.kallsyms]", words[1]);
    gen_kernel(g, KERNEL_BASE);
    for (char line[32]; fgets(line, sizeof line, stdin);)
        gen_sample(g, .ip = strtoull(line, NULL, 16), .exact = true, .latency = 50,
                   .data_src = pebs_source(.from = FROM_L2));
    gen_close(g);
    return 0;
}
