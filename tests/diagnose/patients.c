#include "patients.h"

const char *walks_source(void)
{
    return source_file("tests/diagnose/programs/walks.c");
}

void compile_walks(const char *compiler)
{
    compile(formatted("%s -O2 -fno-unroll-loops -fno-tree-vectorize", compiler), walks_source());
}

uint64_t first_access_of(const char *function)
{
    const char *found = must(shell("objdump -d --no-show-raw-insn --disassemble=%s app | "
                                   "awk '/\\(/ && !/lea|nop/ && !n++ { print $1 }'",
                                   function));
    return APP_BIAS + strtoull(found, NULL, 16);
}

void import_patient(const char *name, struct patient p)
{
    struct random random = {7};
    struct gen *g = gen_open(name, .cache_line_size = 64, .nodes = 2);
    uint64_t access = first_access_of(p.function);
    uint64_t elsewhere = APP_BIAS + address_of("app", "compute");
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_event(g, EVENT_CYCLES, .precise_ip = 2);
    map_code(g, "app", APP_BIAS);
    for (int i = 0; i < p.loads; i++)
        gen_sample(g, .pid = PID, .ip = access, .exact = true, .latency = 5 + 50 * (uint64_t)p.access.from,
                   .addr = HEAP + p.step * random_below(&random, (uint32_t)(p.span / p.step)),
                   .data_src = pebs_source_of(p.access));
    for (int i = 0; i < p.own_time + p.other_time; i++)
        gen_sample(g, .event = 1, .pid = PID, .ip = i < p.own_time ? access : elsewhere, .exact = true);
    gen_close(g);
    import("-q", name);
}
