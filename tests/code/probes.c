#include "probes.h"

const char *probe_source(const char *name)
{
    return source_file(formatted("tests/code/programs/%s", name));
}

void compile(const char *command, const char *source)
{
    need_program(formatted("%.*s", (int)strcspn(command, " "), command));
    must(shell("%s -g -o app '%s'", command, source));
}

void compile_text(const char *source)
{
    write_text("app.c", formatted("%s\nint main(void) { return 0; }\n", source));
    compile("gcc -O2", "app.c");
}

struct gen *start_recording(const char *path, const char *arch)
{
    struct gen *g = gen_open(path, .cache_line_size = 64, .arch = arch);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS);
    map_code(g, "app", APP_BIAS);
    return g;
}

/* In hexadecimal, one to a line. */
static char *accesses_in(const char *prefix)
{
    return keep(
        xstrdup(must(shell("objdump -d --no-show-raw-insn app | awk '/>:$/ { on = index($2, \"<%s\") } "
                           "on && /\\(|%%fs:/ && !/lea|nop/ { print $1 }' | tr -d :",
                           prefix))));
}

void sample_probes(bool exact, const char *arch)
{
    struct gen *g = start_recording("perf.data", arch);
    char *rest = accesses_in("probe_");
    for (uint64_t address; (address = strtoull(rest, &rest, 16));)
        gen_sample(g, .pid = PID, .ip = APP_BIAS + address, .exact = exact, .addr = HEAP, .latency = 50,
                   .data_src = pebs_source(.from = FROM_L2));
    gen_close(g);
}

const char *fields_of(const char *function)
{
    return sql("SELECT group_concat(data_member, ' ') FROM "
               "(SELECT DISTINCT data_member FROM mem_samples WHERE symbol = '%s' ORDER BY 1)",
               function);
}

void add_touches_with(struct gen *g, struct touches t)
{
    uint64_t ip = t.function ? APP_BIAS + strtoull(accesses_in(formatted("%s>", t.function)), NULL, 16) : 1;
    uint64_t start = t.variable ? APP_BIAS + address_of("app", t.variable) : HEAP;
    for (int i = 0; i < t.count; i++)
        gen_sample(g, .event = t.store, .pid = PID, .tid = PID + t.thread, .ip = ip, .exact = true,
                   .addr = start + t.offset + (uint64_t)i * t.step, .latency = t.store ? 0 : 100,
                   .data_src = pebs_source(.from = t.hitm ? FROM_L3_HITM : FROM_L1, .store = t.store));
}
